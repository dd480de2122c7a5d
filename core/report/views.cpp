#include "core/report/views.h"

namespace evokernel::report {
namespace {

using Row = std::vector<Cell>;
using Format = std::string (*)(double);

std::string as_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }
std::string as_factor(double factor) {
    return fmt::format("{:.{}f}x", factor, factor < 10 ? 2 : factor < 100 ? 1 : 0);
}
std::string as_count(double count) { return fmt::format("{:.0f}", count); }
std::string as_microseconds(double time) { return fmt::format("{:.{}f}", time, time < 10 ? 2 : 1); }
std::string as_mean(double mean) { return fmt::format("{:.1f}", mean); }
std::string as_cost(double cost) { return fmt::format("{:.4f}", cost); }
std::string as_value(double q) { return fmt::format("{:+.3f}", q); }

template <class Number>
Cell cell(const std::optional<Number>& number, Format format) {
    return number ? Cell{format(static_cast<double>(*number)), static_cast<double>(*number)} : Cell{"-"};
}

Cell cell(double number, Format format) { return {format(number), number}; }
Cell count(std::size_t number) { return cell(static_cast<double>(number), as_count); }

Cell interval(const std::optional<Estimate>& estimate, Format format) {
    if (!estimate) return {"-"};
    return {
        fmt::format("{} ({} to {})", format(estimate->value), format(estimate->low), format(estimate->high)),
        estimate->value, estimate};
}

Cell mean_speedup(const std::optional<Speedups>& speedups) {
    return speedups ? interval(speedups->geometric_mean, as_factor) : Cell{"-"};
}

Row heading(std::initializer_list<std::string> names) {
    Row row;
    for (const auto& name : names) row.push_back({name});
    return row;
}

/// It leads the report on one workspace, and is a detail where runs are compared.
Table kernels(const Report& report) {
    const auto is_one_of_many = [&](const Summary& each) {
        return each.runs > 1 || each.arm != report.summaries.front().arm;
    };
    Table table{
        "Kernels",
        "The best kernel of each task. Its bound is the least time that the task's bytes and arithmetic "
        "need on that chip. The ratio over PyTorch is from a timing of its own, side by side and called from "
        "Python. Means are geometric, and a modelled time has not been measured on a device.",
        {heading({"Workspace", "Task", "Chip", "Types", "Sizes", "Time", "Time is", "Bound", "Over its bound",
                  "Over PyTorch", "Commit"})},
        2,
        std::ranges::any_of(report.summaries, is_one_of_many)};
    for (const auto& each : report.summaries) {
        for (const auto& runs : each.tasks) {
            for (const auto& run : runs) {
                if (!run.kernel) continue;
                const auto& [commit, device, types, sizes, times] = *run.kernel;
                for (const auto& [of, time, bound, over_pytorch] : times) {
                    table.rows.push_back({{each.arm},
                                          {of.empty() ? run.task : run.task + ", " + of},
                                          {device},
                                          {types},
                                          {sizes},
                                          cell(time, format_duration),
                                          {std::string(name_of(run.kind.value()))},
                                          bound > 0 ? cell(bound, format_duration) : Cell{"-"},
                                          bound > 0 ? cell(time / bound, as_factor) : Cell{"-"},
                                          cell(over_pytorch, as_factor),
                                          {commit}});
                }
            }
        }
    }
    return table;
}

Table results(const Report& report) {
    Table table{
        "Results",
        "A task compiles, or is correct, if any attempt or hand edit did. Intervals are 95%, over tasks.",
        {heading({"Arm", "Target", "Tasks", "Runs", "Attempts", "Compiles", "Correct", "Tokens in",
                  "Tokens out", "Cost"})},
        2};
    for (const auto& each : report.summaries) {
        table.rows.push_back({{each.arm},
                              {each.target},
                              count(each.tasks.size()),
                              count(each.runs),
                              count(each.attempts),
                              interval(each.end.compiled, as_percent),
                              interval(each.end.correct, as_percent),
                              cell(each.usage.input_tokens, as_count),
                              cell(each.usage.output_tokens, as_count),
                              cell(each.usage.cost, as_cost)});
    }
    return table;
}

Table speedups(const Report& report) {
    Table table{"Speed-up",
                "Of solved tasks, without those that a wrong kernel passes. A modelled time has no PyTorch "
                "to compare with.",
                {heading({"Arm", "Over", "Latency", "Tasks", "Median", "Lower quartile", "Upper quartile",
                          "Geometric mean", "Faster"})},
                2};
    for (const auto& each : report.summaries) {
        for (const auto& [over, figures] :
             {std::pair{"PyTorch", each.end.over_pytorch}, {"first draft", each.end.over_draft}}) {
            if (!figures) continue;
            table.rows.push_back({{each.label},
                                  {over},
                                  {std::string(name_of(*each.kind))},
                                  count(figures->tasks),
                                  cell(figures->median, as_factor),
                                  cell(figures->lower_quartile, as_factor),
                                  cell(figures->upper_quartile, as_factor),
                                  mean_speedup(figures),
                                  cell(figures->share_faster, as_percent)});
        }
    }
    return table;
}

Table races(const Report& report) {
    Table table{
        "Attempts to the best known kernel",
        fmt::format(
            "To come within {:g}% of {}. A miss counts as the budget plus one.", 100 * report.options.within,
            report.has_fixed_best ? "a latency that was fixed beforehand" : "the best that any arm found"),
        {heading({"Arm", "Tasks", "Attempts", "Reached", report.options.subject + " over this"})}};
    for (const auto& each : report.summaries) {
        if (!each.race) continue;
        table.rows.push_back({{each.label},
                              count(each.race->tasks),
                              interval(each.race->attempts, as_mean),
                              interval(each.end.near_best, as_percent),
                              interval(each.race->subject_over_this, as_factor)});
    }
    return table;
}

Table closings(const Report& report) {
    Table table{
        "Closing in",
        "Regret is the mean, from the second attempt on, of the log of the best time so far over the least "
        "that is known. Near attempts are those after the third that are within 1.5x of the best so far. "
        "Credited wins are those by 10% or more whose items all gained value.",
        {heading({"Arm", "Regret", report.options.subject + " over this", "First over the least",
                  "Near attempts", "Credited wins"})}};
    const Format as_regret = [](double regret) { return fmt::format("{:.3f}", regret); };
    for (const auto& each : report.summaries) {
        if (!each.closing) continue;
        table.rows.push_back({{each.label},
                              interval(each.closing->regret, as_regret),
                              interval(each.closing->subject_over_this, as_factor),
                              interval(each.closing->first_over_best, as_factor),
                              cell(each.closing->share_near, as_percent),
                              cell(each.closing->share_credited, as_percent)});
    }
    return table;
}

Table families(const Report& report) {
    Table table{
        "By family",
        "Speed-ups are geometric means.",
        {heading({"Arm", "Family", "Tasks", "Compiles", "Correct", "Over first draft", "Over PyTorch"})},
        2};
    for (const auto& each : report.summaries) {
        for (const auto& [family, standing] : each.by_family) {
            table.rows.push_back({{each.label},
                                  {family},
                                  count(standing.tasks),
                                  cell(standing.compiled.value, as_percent),
                                  cell(standing.correct.value, as_percent),
                                  mean_speedup(standing.over_draft),
                                  mean_speedup(standing.over_pytorch)});
        }
    }
    return table;
}

Table attempts(const Report& report) {
    Table table{
        "By attempt",
        "",
        {heading({"Arm", "Attempt", "Compiles", "Correct", "Over first draft", "Near the best known"})},
        2,
        true};
    for (const auto& each : report.summaries) {
        for (std::size_t number = 0; const auto& standing : each.by_attempt) {
            table.rows.push_back({{each.label},
                                  count(++number),
                                  interval(standing.compiled, as_percent),
                                  interval(standing.correct, as_percent),
                                  mean_speedup(standing.over_draft),
                                  interval(standing.near_best, as_percent)});
        }
    }
    return table;
}

Table tasks(const Report& report) {
    Table table{"Tasks",
                "A row for each run.",
                {heading({"Arm", "Task", "Attempts", "Latency", "First draft, us", "Best, us",
                          "Over first draft", "Over PyTorch", "Tokens", "Cost"})},
                2,
                true};
    for (const auto& each : report.summaries) {
        for (const auto& runs : each.tasks) {
            for (const auto& run : runs) {
                table.rows.push_back(
                    {{each.label},
                     {run.task},
                     count(run.steps.size()),
                     {std::string(run.kind ? name_of(*run.kind) : "-")},
                     cell(run.first_us, as_microseconds),
                     cell(run.best_us(), as_microseconds),
                     cell(run.over_draft(), as_factor),
                     cell(run.over_pytorch, as_factor),
                     run.usage.tokens() > 0 ? count(static_cast<std::size_t>(run.usage.tokens())) : Cell{"-"},
                     cell(run.usage.cost, as_cost)});
            }
        }
    }
    return table;
}

Table values(const Report& report) {
    Table table{"Values of practices",
                "Q2 is the mean over the runs.",
                {heading({"Arm", "Item", "From", "Q2", "Visits"})},
                2,
                true};
    for (const auto& each : report.summaries) {
        for (const auto& [item, is_planted, value] : each.values)
            table.rows.push_back({{each.label},
                                  {item},
                                  {is_planted ? "planted" : "seed"},
                                  cell(value.q, as_value),
                                  cell(value.visits, as_count)});
    }
    return table;
}

using Figure = std::function<std::optional<Estimate>(const Standing&)>;

Plot by_attempt(Plot plot, const Report& report, const Figure& figure) {
    const double scale = plot.logarithmic ? 1 : 100;
    for (const auto& each : report.summaries) {
        Series series{.name = each.label, .arm = static_cast<std::size_t>(&each - report.summaries.data())};
        if (plot.logarithmic && each.kind) series.name += fmt::format(" ({})", name_of(*each.kind));
        for (double number = 1; const auto& standing : each.by_attempt) {
            if (const auto at = figure(standing))
                series.points.push_back({number, scale * at->value, scale * at->low, scale * at->high});
            ++number;
        }
        if (!series.points.empty()) plot.series.push_back(std::move(series));
    }
    return plot;
}

}  // namespace

std::vector<Table> tables_of(const Report& report) {
    std::vector<Table> tables;
    for (const auto make : {kernels, results, speedups, races, closings, families, attempts, tasks, values}) {
        if (auto table = make(report); table.rows.size() > 1) tables.push_back(std::move(table));
    }
    return tables;
}

std::vector<Plot> plots_of(const Report& report) {
    std::vector plots{
        by_attempt({"Compiles", "Attempt", "% of tasks"}, report, &Standing::compiled),
        by_attempt({"Correct", "Attempt", "% of tasks"}, report, &Standing::correct),
        by_attempt({"Speed-up over the first draft", "Attempt", "Geometric mean", true}, report,
                   [](const Standing& at) {
                       return at.over_draft ? std::optional(at.over_draft->geometric_mean) : std::nullopt;
                   }),
        by_attempt({"Near the best known kernel", "Attempt", "% of tasks"}, report, &Standing::near_best)};
    std::erase_if(plots, [](const Plot& plot) { return plot.series.empty(); });
    return plots;
}

}  // namespace evokernel::report
