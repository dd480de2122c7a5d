#include <nlohmann/json.hpp>

#include "core/domain/json.h"
#include "core/report/views.h"

namespace evokernel::report {
namespace {

/// A spreadsheet would run a name that starts like a formula, and convert one that looks like a number or a
/// date.
std::string csv_text(const std::string& name) {
    const auto start = trim(name).substr(0, 1);
    const bool is_misread =
        !start.empty() &&
        (contains("=+-@", start) || name.find_first_not_of("0123456789 .,:/%eE+-") == std::string::npos);
    return fmt::format("\"{}{}\"", is_misread ? "'" : "", replace_all(printable(name), "\"", "\"\""));
}

std::string csv_field(const Cell& cell) {
    return cell.number ? fmt::format("{}", *cell.number) : csv_text(cell.text);
}

Json json_of(double number) { return number; }

Json json_of(const Estimate& estimate) {
    return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Json json_of(LatencyKind kind) { return name_of(kind); }

Json json_of(const Speedups& speedups) {
    return {{"tasks", speedups.tasks},
            {"median", speedups.median},
            {"lower_quartile", speedups.lower_quartile},
            {"upper_quartile", speedups.upper_quartile},
            {"geometric_mean", json_of(speedups.geometric_mean)},
            {"share_faster", speedups.share_faster}};
}

Json json_of(const Closing& closing);

template <class Figure>
Json json_of(const std::optional<Figure>& figure) {
    return figure ? json_of(*figure) : Json();
}

Json json_of(const Closing& closing) {
    return {{"regret", json_of(closing.regret)},
            {"subject_over_this", json_of(closing.subject_over_this)},
            {"first_over_best", json_of(closing.first_over_best)},
            {"near_attempts", json_of(closing.share_near)},
            {"credited_wins", json_of(closing.share_credited)}};
}

Json json_of(const Standing& standing) {
    return {{"tasks", standing.tasks},
            {"compiled", json_of(standing.compiled)},
            {"correct", json_of(standing.correct)},
            {"over_draft", json_of(standing.over_draft)},
            {"over_pytorch", json_of(standing.over_pytorch)},
            {"near_best", json_of(standing.near_best)}};
}

Json json_of(const TaskRun& run) {
    return {{"task", run.task},
            {"problem", run.problem},
            {"family", run.family},
            {"degenerate", run.degenerate},
            {"attempts", run.steps.size()},
            {"solved", run.end.is_solved},
            {"first_feasible_us", json_of(run.first_us)},
            {"best_us", json_of(run.best_us())},
            {"over_draft", json_of(run.over_draft())},
            {"over_pytorch", json_of(run.over_pytorch)},
            {"commit", run.kernel ? Json(run.kernel->commit) : Json()},
            {"usage", encode(run.usage)}};
}

Json json_of(const Summary& summary) {
    auto arm = json_of(summary.end);
    arm.update({{"arm", summary.arm},
                {"target", summary.target},
                {"latency_kind", json_of(summary.kind)},
                {"runs", summary.runs},
                {"attempts", summary.attempts},
                {"usage", encode(summary.usage)},
                {"attempts_to_best", summary.race ? json_of(summary.race->attempts) : Json()},
                {"subject_over_this", summary.race ? json_of(summary.race->subject_over_this) : Json()},
                {"closing", json_of(summary.closing)},
                {"by_attempt", Json::array()},
                {"by_family", Json::object()},
                {"by_task", Json::array()},
                {"values", Json::array()}});
    for (const auto& standing : summary.by_attempt) arm["by_attempt"].push_back(json_of(standing));
    for (const auto& [family, standing] : summary.by_family) arm["by_family"][family] = json_of(standing);
    for (const auto& runs : summary.tasks) {
        for (const auto& run : runs) arm["by_task"].push_back(json_of(run));
    }
    for (const auto& [item, is_planted, value] : summary.values)
        arm["values"].push_back(
            {{"item", item}, {"planted", is_planted}, {"q2", value.q}, {"visits", value.visits}});
    return arm;
}

}  // namespace

std::string to_csv(const Report& report) {
    std::string text = "table,arm,of,measure,value,low,high\n";
    for (const auto& table : tables_of(report)) {
        for (auto row = table.rows.begin() + 1; row != table.rows.end(); ++row) {
            for (auto column = table.keys; column < row->size(); ++column) {
                const auto& cell = (*row)[column];
                if (cell.text == "-") continue;
                text += fmt::format(
                    "{},{},{},{},{},{}\n", csv_text(table.title), csv_field(row->front()),
                    table.keys > 1 ? csv_field((*row)[1]) : "", csv_text(table.rows.front()[column].text),
                    csv_field(cell),
                    cell.estimate ? fmt::format("{},{}", cell.estimate->low, cell.estimate->high) : ",");
            }
        }
    }
    return text;
}

std::string to_json(const Report& report) {
    const auto& options = report.options;
    Json object{{"subject", options.subject},
                {"within", options.within},
                {"best_known_us", options.best_known},
                {"arms", Json::array()}};
    for (const auto& summary : report.summaries) object["arms"].push_back(json_of(summary));
    return dump(object, 2);
}

}  // namespace evokernel::report
