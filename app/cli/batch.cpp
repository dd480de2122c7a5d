#include "app/cli/batch.h"

#include <fstream>
#include <set>

#include "app/cli/batch_list.h"
#include "app/cli/output.h"
#include "core/backend/language/submission.h"
#include "core/base/hash.h"
#include "core/domain/json.h"
#include "core/domain/latencies.h"
#include "core/domain/stamp.h"
#include "core/pool/verifiers.h"
#include "core/task/bridge.h"
#include "core/task/task_files.h"
#include "core/task/task_key.h"

namespace evokernel::cli {
namespace {

/// One line of JSON for each candidate, under a hash of all that its result depends on.
class BatchResults {
public:
    explicit BatchResults(const fs::path& file) : name_(file) {
        const auto text = fs::is_regular_file(file) ? read_file(file) : "";
        for (const auto line : split(text, '\n')) {
            const auto result = parse_input(line);
            if (result.contains("key") && result.contains("verdict"))
                known_[result.value("key", "")] = result;
        }
        if (known_.empty() && !text.empty() && !text.starts_with('{'))
            throw InputError("{} is not a file of results; name another with --results", file.string());
        std::error_code ignored;
        fs::create_directories(file.parent_path(), ignored);
        file_.open(file, std::ios::app);
        if (!file_) throw InputError("{}: the results cannot be written there", file.string());
        if (!text.empty() && !text.ends_with('\n')) file_ << '\n';  // a run was killed in mid-line
    }

    const Json* find(const std::string& key) const {
        return known_.contains(key) ? &known_.at(key) : nullptr;
    }

    const Json& add(const std::string& key, Json result) {
        result["key"] = key;
        if (!(file_ << dump(result) << '\n' << std::flush))
            throw EnvironmentError("cannot write to {}", name_.string());
        return known_[key] = std::move(result);
    }

private:
    fs::path name_;
    std::ofstream file_;
    std::map<std::string, Json> known_;
};

Fate fate_of(const Verdict& verdict, bool was_run) {
    if (verdict.compile.status == GateStatus::Failed) return Fate::BuildFailed;
    if (verdict.anti_hack.status == GateStatus::Failed) return Fate::Refused;
    if (verdict.correctness.status == GateStatus::Failed) return Fate::RunFailed;
    if (verdict.feasible()) return Fate::Passed;
    return verdict.compile.status == GateStatus::Passed && !was_run ? Fate::Built : Fate::Undecided;
}

Json result_of(const Verdict& verdict, bool was_run) {
    auto message = verdict.feedback();
    if (verdict.outcome() == Outcome::Undecided)
        message = verdict.compile.message + verdict.correctness.message;
    return {{"verdict", name_of(fate_of(verdict, was_run))},
            {"part", verdict.failed_part},
            {"message", message},
            {"warnings", verdict.warnings},
            {"latency_us", or_null(microseconds_of(verdict.latency))},
            {"latency_kind",
             or_null(verdict.latency.has_value(), [&] { return name_of(verdict.latency->kind); })}};
}

class Scorer {
public:
    Scorer(const Arguments& arguments, const BatchOptions& options, const fs::path& results)
        : arguments_(arguments),
          options_(options),
          results_(results),
          verifiers_(checking(arguments, options.paper_trials), arguments.stop),
          rehearsers_(checking(arguments, 0), arguments.stop) {}

    /// A row that is at fault does not stop the others, and is tried again next time.
    Json score(const BatchRow& row) {
        auto options = arguments_.options_for(arguments_.target_or("ascend-emu"));
        options.fit = row.fit.value_or(options.fit.value_or(find_target(options.target).default_fit));
        auto settings = arguments_.engine.check;
        settings.tolerance = row.tolerance.value_or(settings.tolerance);
        try {
            const auto submission = read_submission(row.candidate);
            if (submission.steps && row.task.empty()) throw InputError("a schedule needs its task");
            const auto task = row.task.empty() ? TaskSource{}
                                               : read_task(find_task_files(row.task).front(), options.passed);
            const bool runs = !row.task.empty() && !options_.builds_only;
            auto how = fmt::format("{} {} {} {} {} {} {} {} {} {}", options.target, options.chip,
                                   name_of(*options.fit), dump(options.overrides),
                                   options.dtype ? name_of(*options.dtype) : "", options.eval,
                                   name_of(settings.check), settings.tolerance, options_.paper_trials, runs);
            for (const auto& size : options.varying)
                how += size.name + dump(size.values) + (size.weights.empty() ? "" : dump(size.weights));
            if (options_.rehearses) how += " rehearsed";
            const auto start = std::chrono::steady_clock::now();
            // A native file's task.h needs its task, and a project builds without one.
            const bool needs_task = runs || (!row.task.empty() && submission.source.project() == nullptr);
            const auto problem = needs_task ? verifiers_.load(task, options)
                                            : Problem{.target = options.target, .chip = options.chip};
            how += surroundings_key(problem.task);
            const auto received =
                needs_task ? received_at(problem, submission) : Received{{submission.source}};
            const auto& source = received.candidate.source;
            const auto key =
                content_hash({source.text(), task.text, dump(task.modules), how, EVOKERNEL_VERSION});
            if (const auto* known = results_.find(key)) return *known;

            const bool is_shrunk = problem.sizes != problem.written_sizes;
            auto verdict = runs ? verifiers_.verify(problem, source, settings)
                                : verifiers_.here().verifier().build(problem, source);
            if (options_.rehearses && is_shrunk && verdict.feasible())
                rehearse(task, options, source, verdict);
            if (is_shrunk && source.project() != nullptr &&
                verdict.feedback().starts_with("run-time failure"))
                excuse_shrinking(task, options, source, verdict);
            verdict.warnings.insert(verdict.warnings.end(), received.notes.begin(), received.notes.end());
            auto result = result_of(verdict, runs);
            result.update({{"candidate", row.name},
                           {"sizes", problem.describe_sizes()},
                           {"is_shrunk", is_shrunk},
                           {"seconds", Seconds(std::chrono::steady_clock::now() - start).count()}});
            return results_.add(key, std::move(result));
        } catch (const InputError& error) {
            return unusable(error);
        } catch (const BridgeFault& error) {
            return unusable(error);
        }
    }

private:
    static Json unusable(const std::exception& cause) {
        return {{"verdict", name_of(Fate::Unusable)}, {"part", ""}, {"message", cause.what()}};
    }
    static Verifiers::Options checking(const Arguments& arguments, int paper_trials) {
        return {.allow_no_sandbox = arguments.engine.allow_no_sandbox,
                .effort = {.studies_tasks = false, .paper_trials = paper_trials}};
    }

    /// Only what the compiler may have to write needs the task's graph, which is slow to make.
    Received received_at(const Problem& problem, const Submission& submission) {
        const auto file = GeneratedFile::read(submission.source.text());
        if (!submission.steps && (!file || !file->stamp || file->has_stamped_steps()))
            return {{submission.source}};
        auto sizes = problem.sizes;
        for (const auto& size : problem.varying) sizes.erase(size.name);
        return receive(verifiers_.here().outline(problem.task, problem.options_with(sizes)), submission);
    }

    Verdict sampled_as_written(const TaskSource& task, TaskOptions options, const Source& source,
                               const CheckSettings& settings) {
        constexpr Seconds kLimit{20};
        options.fit = Fit::None;
        const bool may_compile = GeneratedFile::read(source.text()).has_value();
        const auto written =
            may_compile ? rehearsers_.here().outline(task, options) : rehearsers_.load(task, options);
        return rehearsers_.here().verifier().sample(
            written, receive_for_sizes(written, {source}).candidate.source, settings, kLimit);
    }

    /// A project may assume its task's own sizes. A fault that it has only at others decides nothing.
    void excuse_shrinking(const TaskSource& task, const TaskOptions& options, const Source& source,
                          Verdict& verdict) try {
        if (!sampled_as_written(task, options, source, verdict.settings).latency) return;
        verdict.correctness = {
            .message = "it runs at the written sizes, so verify it with --fit none. At the shrunken ones: " +
                       verdict.feedback()};
    } catch (const InputError& cause) {
        verdict.warnings.push_back(fmt::format("it was not tried at the written sizes ({})", cause.what()));
    } catch (const BridgeFault&) {
        verdict.warnings.emplace_back("it was not tried at the written sizes, at which PyTorch failed");
    }

    /// Finds the faults that shrinking a task hides, such as a row that outgrows the unified buffer.
    void rehearse(const TaskSource& task, const TaskOptions& options, const Source& source,
                  Verdict& verdict) try {
        const auto sampled = sampled_as_written(task, options, source, verdict.settings);
        if (sampled.latency) return;
        // At these sizes a sound kernel may well take that long.
        if (sampled.outcome() == Outcome::Undecided || sampled.timed_out())
            throw InputError("{}{}", sampled.compile.message, sampled.correctness.message);
        verdict.correctness = {GateStatus::Failed, "at the written sizes, on zeros: " + sampled.feedback()};
        verdict.latency.reset();
    } catch (const InputError& cause) {
        verdict.warnings.push_back(
            fmt::format("it was not rehearsed at the written sizes ({})", cause.what()));
    }

    const Arguments& arguments_;
    const BatchOptions& options_;
    BatchResults results_;
    Verifiers verifiers_;
    Verifiers rehearsers_;
};

std::string with_part(std::string_view verdict, std::string_view part) {
    return part.empty() ? std::string(verdict) : fmt::format("{} ({})", verdict, part);
}

/// A candidate that was only built agrees with any verdict that needs a build.
bool agrees(const BatchRow& row, const Json& result) {
    const auto fate = parse_name<Fate>(result.value("verdict", ""));
    const auto expected = row.expected.value_or(Fate::Passed);
    if (fate == Fate::Built)
        return expected == Fate::Passed || expected == Fate::Built || expected == Fate::RunFailed;
    if (expected == Fate::Built) return fate == Fate::Passed || fate == Fate::RunFailed;
    return fate == expected && (row.expected_part.empty() || row.expected_part == result.value("part", ""));
}

/// Counts by expected verdict, and then by ours.
using Confusion = std::map<std::string, std::map<std::string, int>>;

void print_confusion(const std::string& group, const Confusion& counts) {
    std::set<std::string> columns;
    for (const auto& [expected, found] : counts) {
        for (const auto& [verdict, count] : found) columns.insert(verdict);
    }
    std::vector<std::vector<std::string>> table{{group.empty() ? "expected" : group + ": expected"}};
    table[0].insert(table[0].end(), columns.begin(), columns.end());
    for (const auto& [expected, found] : counts) {
        table.push_back({expected});
        for (const auto& column : columns)
            table.back().push_back(found.contains(column) ? std::to_string(found.at(column)) : "-");
    }
    print_table(table);
    print_line("");
}

}  // namespace

ExitStatus verify_batch(const Arguments& arguments, const BatchOptions& options) {
    if (options.rehearses && (arguments.target_or("ascend-emu") != "ascend-emu" ||
                              !arguments.options_for("ascend-emu").varying.empty()))
        throw InputError("--rehearse needs --target ascend-emu, and fixed sizes");
    const auto rows = read_batch(options.list, arguments.tasks.empty() ? "" : arguments.tasks.front());
    const auto file = options.results.empty() ? arguments.engine.workspace / "batch-results.jsonl"
                                              : fs::path(options.results);
    Scorer scorer(arguments, options, file);
    Progress progress;
    std::map<std::string, Confusion> groups;
    auto results = Json::array();
    std::size_t agreed = 0;
    for (const auto& row : rows) {
        if (arguments.stop.stop_requested()) throw Cancelled();
        progress.set_activity(fmt::format("{} of {}: {}", results.size() + 1, rows.size(), row.name));
        auto& result = results.emplace_back(scorer.score(row));
        const auto found = with_part(result.value("verdict", ""), result.value("part", ""));
        const auto expected =
            row.expected ? with_part(name_of(*row.expected), row.expected_part) : "not given";
        ++groups[row.group][expected][found];
        result.update({{"candidate", row.name},
                       {"group", row.group},
                       {"expected", expected},
                       {"agrees", agrees(row, result)}});
        if (agrees(row, result)) {
            ++agreed;
        } else {
            const auto message = result.value("message", "");
            progress.note(fmt::format("{}: {}{}. {}", row.name, found,
                                      row.expected ? ", expected " + expected : "",
                                      abridge(message.substr(0, message.find('\n')), 200)));
        }
    }
    progress.set_activity("");

    if (arguments.json) {
        print_json({{"rows", results}, {"confusion", groups}, {"agreed", agreed}, {"results", file}});
    } else {
        for (const auto& [group, counts] : groups) print_confusion(group, counts);
        print_line(
            fmt::format("{} of {} as expected. Each result is in {}", agreed, rows.size(), file.string()));
    }
    return agreed == rows.size() ? ExitStatus::Done : ExitStatus::Negative;
}

}  // namespace evokernel::cli
