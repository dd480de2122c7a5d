#include <cmath>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/submission.h"
#include "core/base/overloaded.h"
#include "core/domain/attempt.h"
#include "core/domain/latencies.h"
#include "core/domain/varying.h"
#include "core/service/engine.h"
#include "core/service/explanation.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

std::optional<double> latency_of(const Attempt* attempt) {
    return attempt == nullptr ? std::nullopt : microseconds_of(attempt->verdict.latency);
}

/// How one task fared on one target.
struct Result {
    std::string task;
    std::string target;
    const ProblemRecord* record = nullptr;   ///< null if the task did not load
    std::optional<std::string> stop_reason;  ///< none if it was interrupted
    ExitStatus status = ExitStatus::Done;

    // Filled in at the end.
    std::optional<Gate> at_written_sizes;  ///< of the best kernel, if the task was shrunk
    int attempts = 0;
    bool degenerate = false;  ///< a wrong kernel passes this run's check
    const Attempt* first = nullptr;
    const Attempt* best = nullptr;
    const Attempt* imported = nullptr;   ///< the user's own kernel, if it passed
    const Baseline* baseline = nullptr;  ///< if it is of the best kernel

    std::optional<double> best_us() const {
        return baseline != nullptr ? baseline->kernel_us : latency_of(best);
    }
    std::optional<double> gain_over(const Attempt* other) const {
        return other == nullptr ? std::nullopt : speedup_of(*best->verdict.latency, *other->verdict.latency);
    }
    std::optional<double> speedup() const { return baseline != nullptr ? baseline->speedup() : std::nullopt; }
    bool counts_in_headline() const { return speedup() && !degenerate; }

    void conclude(const CheckSettings& check) {
        if (record != nullptr) {
            attempts = record->generated(check);
            degenerate = record->problem.degenerate ||
                         (check.check == Check::Paper && !record->problem.paper_shortcuts.empty());
        }
        best = record != nullptr ? record->best(check) : nullptr;
        if (best == nullptr) {
            status = std::max(status, ExitStatus::Negative);
            return;
        }
        if (at_written_sizes && at_written_sizes->status == GateStatus::Failed)
            status = std::max(status, ExitStatus::Negative);
        first = record->feasible(check).front();
        imported = latest_import(record->feasible(check));
        if (record->baseline && record->baseline->commit == best->commit) baseline = &*record->baseline;
    }
};

std::optional<double> mean_speedup(const std::vector<Result>& results) {
    double logs = 0;
    for (const auto& result : results) logs += result.counts_in_headline() ? std::log(*result.speedup()) : 0;
    const auto count = std::ranges::count_if(results, &Result::counts_in_headline);
    return count == 0 ? std::nullopt : std::optional(std::exp(logs / static_cast<double>(count)));
}

/// What a result's row has no room for.
void print_details(const Result& r) {
    if (r.best == nullptr) return;
    const auto label = r.record->problem.label();
    if (r.at_written_sizes)
        print_line(fmt::format("\n{}: found at shrunken sizes; it {}", label,
                               describe_written_check(*r.at_written_sizes)));
    if (const auto gain = r.gain_over(r.imported)) {
        print_line(fmt::format("\n{}: {:.2f}x over the imported kernel, which takes {}", label, *gain,
                               describe_result(r.imported->verdict)));
    }
    if (r.baseline != nullptr) {
        if (!r.baseline->by_size.empty() || !r.baseline->others.empty() || !r.baseline->module_note.empty() ||
            r.baseline->is_frozen)
            print_line(fmt::format("\n{}: {}", label, describe_baseline(*r.baseline)));
    } else if (const auto& by_size = r.best->verdict.latency->by_size; !by_size.empty() && r.best_us()) {
        print_line(fmt::format("\n{}: the best is the geometric mean of:", label));
        for (const auto& at : by_size)
            print_line(fmt::format("- {}: {}", format_sizes(at.sizes), format_duration(at.microseconds)));
    }
}

/// From the same timing as `best_us`.
Json sizes_json(const Result& r) {
    auto list = Json::array();
    if (!r.best_us()) return list;
    const auto& by_size = r.best->verdict.latency->by_size;
    for (std::size_t i = 0; i < by_size.size(); ++i) {
        const auto* at = r.baseline != nullptr ? &r.baseline->by_size.at(i) : nullptr;
        const bool is_timed = at != nullptr && at->module_us;
        list.push_back({{"sizes", by_size[i].sizes},
                        {"best_us", at != nullptr ? at->kernel_us : by_size[i].microseconds},
                        {"baseline_us", or_null(at != nullptr, [&] { return at->fastest_us(); })},
                        {"module_us", or_null(is_timed, [&] { return *at->module_us; })},
                        {"speedup", or_null(is_timed, [&] { return *at->speedup(); })},
                        {"kernel_speedup", or_null(at != nullptr, [&] { return at->kernel_speedup(); })}});
    }
    return list;
}

Json result_json(const Result& r) {
    const bool compared = r.baseline != nullptr;
    const bool loaded = r.record != nullptr;
    return {
        {"task", r.task},
        {"target", r.target},
        {"sizes", or_null(loaded, [&] { return r.record->problem.sizes; })},
        {"at_written_sizes", or_null(r.at_written_sizes.has_value(),
                                     [&] {
                                         return Json{{"status", name_of(r.at_written_sizes->status)},
                                                     {"message", r.at_written_sizes->message}};
                                     })},
        {"degenerate", r.degenerate},
        {"attempts", r.attempts},
        {"solved", r.best != nullptr},
        {"first_feasible_us", or_null(latency_of(r.first))},
        {"best_us", or_null(r.best_us())},
        {"baseline_us", or_null(r.baseline, &Baseline::fastest_us)},
        {"module_us", or_null(r.speedup().has_value(), [&] { return *r.baseline->module_us; })},
        {"speedup", or_null(r.speedup())},
        {"kernel_speedup", or_null(r.baseline, &Baseline::kernel_speedup)},
        {"baseline", or_null(compared, [&] { return encode(*r.baseline); })},
        {"fastest_baseline", or_null(compared, [&] { return r.baseline->fastest().first; })},
        {"varying", or_null(loaded, [&] { return varying_json(r.record->problem); })},
        {"by_size", sizes_json(r)},
        {"imported_us", or_null(latency_of(r.imported))},
        {"speedup_over_imported", or_null(r.gain_over(r.imported))},
        {"latency_kind", name_of(find_target(r.target).latency_kind)},
        {"best_commit", or_null(r.best, &Attempt::commit)},
        {"stop_reason", r.stop_reason.value_or("stopped")},
    };
}

std::vector<std::string> result_row(const Result& r) {
    const auto attempts = std::to_string(r.attempts);
    if (r.best == nullptr)
        return {r.task, r.target, attempts, "unsolved", "-", "-", "-", r.stop_reason.value_or("stopped")};
    const auto gain = r.gain_over(r.first);
    return {r.task,
            r.target,
            attempts,
            r.best_us()
                ? fmt::format("{} {}", format_duration(*r.best_us()), name_of(r.best->verdict.latency->kind))
                : describe_result(r.best->verdict),
            r.speedup()
                ? fmt::format("{:.2f}x{}", *r.speedup(), r.counts_in_headline() ? "" : " (degenerate)")
                : "-",
            gain ? fmt::format("{:.1f}x", *gain) : "-",
            r.best->short_commit(),
            r.stop_reason.value_or("stopped")};
}

void print_results(const std::vector<Result>& results, const Engine& engine, bool as_json) {
    const auto& workspace = engine.records().workspace().folder();
    const auto mean = mean_speedup(results);
    if (as_json) {
        auto tasks = Json::array();
        for (const auto& result : results) tasks.push_back(result_json(result));
        return print_json({{"tasks", tasks},
                           {"geometric_mean_speedup", or_null(mean)},
                           {"usage", encode(engine.usage())},
                           {"workspace", workspace}});
    }
    std::vector<std::vector<std::string>> rows{
        {"Task", "Target", "Attempts", "Best", "vs PyTorch", "vs draft", "Commit", "Stopped because"}};
    std::ranges::transform(results, std::back_inserter(rows), result_row);
    print_line("");
    if (std::ranges::any_of(results,
                            [](const Result& r) { return r.baseline && !r.baseline->others.empty(); }))
        std::ranges::replace(rows.front(), std::string("vs PyTorch"), std::string("vs fastest baseline"));
    print_table(rows);
    std::ranges::for_each(results, print_details);
    if (std::ranges::count_if(results, &Result::counts_in_headline) > 1)
        print_line(fmt::format("\nGeometric mean over PyTorch: {:.2f}x", *mean));
    if (const auto usage = describe_usage(engine.usage()); !usage.empty())
        print_line("\nThis run's calls: " + usage);
    print_line("\nWorkspace: " + workspace.string());
}

/// Prints each event as it comes, and keeps the results.
class Run {
public:
    explicit Run(const Arguments& arguments)
        : arguments_(arguments),
          engine_(arguments.engine, [this](const Event& event) { follow(event); }, arguments.stop) {}

    ExitStatus work(const std::vector<fs::path>& files) {
        auto targets = arguments_.targets;
        if (targets.empty())
            targets.push_back(find_target(engine_.records().workspace().settings().target).name);
        arguments_.check_own_work(files.size());
        auto status = ExitStatus::Done;
        try {
            for (const auto& file : files) {
                for (const auto& target : targets) add(file, target);
            }
            while (engine_.step()) {
            }
        } catch (const Cancelled&) {
            progress_.note("Stopped. The same command resumes the run.");
            status = ExitStatus::Fault;
        }
        progress_.set_activity("");
        for (auto& result : results_) {
            if (result.record != nullptr)
                result.at_written_sizes = engine_.final_check(result.record->problem.id);
            result.conclude(arguments_.engine.check);
            status = std::max(status, result.status);
        }
        print_results(results_, engine_, arguments_.json);
        return status;
    }

private:
    void add(const fs::path& file, const std::string& target) {
        auto& result = results_.emplace_back(Result{file.stem(), target});
        try {
            result.record = &engine_.load(file, arguments_.options_for(target));
        } catch (const InputError& error) {  // the rest of the batch goes on
            progress_.note(error.what());
            result.stop_reason = error.what();
            result.status = ExitStatus::BadInput;
            return;
        }
        engine_.enlist(result.record->problem.id);
    }

    void follow(const Event& event) {
        progress_.follow(event);
        const auto label = [&](const std::string& problem) {
            return engine_.records().problem(problem).problem.label();
        };
        const Overloaded show{
            [&](const events::AttemptRecorded& recorded) {
                const auto& a = recorded.attempt;
                progress_.note(fmt::format(
                    "{} #{:<2} {}  {:<18} {:<17} {}", label(a.problem), a.number, a.short_commit(),
                    describe_result(a.verdict),
                    a.repeats != 0 ? fmt::format("repeats #{}", a.repeats) : describe_standing(a.verdict),
                    (a.retimes != 0 ? fmt::format("#{} timed again", a.retimes) : a.candidate.summary) +
                        (a.usage.tokens() > 0 ? " [" + describe_usage(a.usage) + "]" : "")));
            },
            [&](const events::BaselineMeasured& measured) {
                progress_.note(fmt::format("{}: {}", label(measured.baseline.problem),
                                           describe_baseline(measured.baseline)));
            },
            [&](const events::ProblemStopped& stopped) {
                progress_.note(fmt::format("{}: {}", label(stopped.problem), stopped.reason));
                for (auto& result : results_) {
                    if (result.record == nullptr || result.record->problem.id != stopped.problem) continue;
                    result.stop_reason = stopped.reason;
                    result.status = stopped.cause == StopCause::Fault ? ExitStatus::Fault : ExitStatus::Done;
                }
            },
            [&](const events::CallFailed& failed) {
                progress_.note(fmt::format("{}: no attempt: {}", label(failed.problem), failed.message));
            },
            [&](const events::Halted& halted) {
                progress_.note(
                    fmt::format("The run is paused: {}\nThe same command resumes it.", halted.cause));
                for (auto& result : results_) {
                    if (result.stop_reason) continue;
                    result.stop_reason = "paused: " + halted.cause;
                    result.status = ExitStatus::Fault;
                }
            },
            [](const auto&) {},
        };
        std::visit(show, event);
    }

    const Arguments& arguments_;
    Progress progress_;
    std::vector<Result> results_;
    Engine engine_;
};

ExitStatus run(const Arguments& arguments) {
    std::vector<fs::path> files;
    for (const auto& name : arguments.tasks)
        std::ranges::copy(find_task_files(name), std::back_inserter(files));
    // So that a mistyped path creates no workspace.
    if (!arguments.task_options.start.empty()) read_submission(arguments.task_options.start);
    for (const auto& file : arguments.task_options.baselines) read_text_file(file);
    return Run(arguments).work(files);
}

}  // namespace

void declare_run(Command& program) {
    auto& arguments = program.arguments();
    auto& engine = arguments.engine;
    program.add("run", "Draft and refine kernels; run again, it resumes", run)
        .list("TASK", "", arguments.tasks, "PyTorch files, folders of them, or samples' names",
              Command::Required)
        .generator_flags()
        .whole_number(
            "--budget", 1, 1000000, [&](auto budget) { engine.budget = budget; },
            "Attempts for each problem (default: 30)")
        .whole_number(
            "--seed", 0, INT64_MAX, [&](auto seed) { engine.seed = seed; },
            "Seeds retrieval's choices (default: 0)")
        .choice<Strategy>("--strategy", engine.strategy,
                          "How items and start points are chosen (default: evokernel)")
        .start_flags()
        .problem_flags()
        .check_flags()
        .host_flags();
}

}  // namespace evokernel::cli
