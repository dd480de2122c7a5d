#pragma once

#include <set>
#include <stop_token>

#include "core/pool/verifiers.h"
#include "core/service/batch_runner.h"
#include "core/service/options.h"
#include "core/service/trying.h"

namespace evokernel {

/// The workspace's `method`, as a client's options change it.
SearchOptions search_options_from(const EngineOptions& options, Method method);

/// A problem's id has its chip as it was first typed, so another spelling would start a second problem.
std::string chip_as_recorded(const Records& records, const std::string& task, const TaskOptions& options);

/// The one engine behind the command line, the window and the MCP server. It works on the calling thread, and
/// must stay on it.
class Engine {
public:
    Engine(const EngineOptions& options, EventSink sink, const std::stop_token& stop,
           const Wakeup& wakeup = {});
    Engine(const Engine&) = delete;

    const Records& records() const { return records_; }
    const SearchOptions& search_options() const { return search_.options(); }

    /// What this run's calls to models have taken, failed ones too.
    Usage usage() const { return spending_.total(); }

    /// Makes a problem of a task file and records it, with the user's own kernel if `options` names one.
    const ProblemRecord& load(const fs::path& file, TaskOptions options);

    /// Makes another problem of one's task, which keeps the modules and files that it had.
    const ProblemRecord& revise(const std::string& problem, const std::string& name, const std::string& text,
                                TaskOptions options);

    /// Verifies and records a kernel of another problem, written anew if it has a schedule.
    const Attempt& carry_over(const Attempt& attempt, const Problem& problem, std::string summary);

    /// Adds a problem to the batch that `step` works on.
    void enlist(const std::string& problem) { runner_.batch().enlist(problem); }

    /// Works on the batch until an attempt is recorded, or waits until `wakeup` is notified. False
    /// once every problem has stopped, or the run has halted.
    bool step() { return runner_.step(); }

    /// Verifies and records someone's own source or schedule. It earns no item any credit.
    const Attempt& verify_edit(const std::string& problem, const Submission& submission,
                               const std::string& parent, std::string summary);

    /// The same verdict, but nothing is recorded.
    TriedAttempt try_out(const std::string& problem, const Submission& submission, const std::string& parent,
                         const Author& author);

    /// For a client that answers the questions itself: verifies and records its answer.
    const Attempt& carry_out(const std::string& problem, Plan plan);

    /// Times the best kernel against PyTorch, unless that has been done or its latency is modelled.
    void compare_with_pytorch(const ProblemRecord& record, bool compile);

    /// What became of the check at the written sizes, once the search of a shrunken problem has ended.
    std::optional<Gate> final_check(const std::string& problem) const;

    /// Verifies the best kernel of an emulated problem on the real device, at the task's full size. It is
    /// recorded there as a start point, with the emulator's latency beside the measured one.
    const Attempt& promote(const std::string& problem);

    /// The anti-hacking and compile gates alone. Nothing is recorded.
    Verdict compile(const std::string& problem, const Source& source);

    /// Tells of an item that a person has added or changed.
    void announce(const MemoryItem& item);

    Records& records() { return records_; }
    Search& search() { return search_; }
    BatchRunner& runner() { return runner_; }
    PendingSteering& steering() { return steering_; }
    Settings& settings() { return settings_; }
    Spending& spending() { return spending_; }

    /// The user's own baselines, by problem.
    using Baselines = std::map<std::string, std::vector<TaskSource>>;
    Baselines& baselines() { return baselines_; }

private:
    Plan plan_by_hand(const ProblemRecord& record, const Submission& submission, const std::string& parent,
                      std::string summary);
    void import_start(const ProblemRecord& record, const Submission& start, const fs::path& path);
    BatchRunner::Hooks hooks();
    Verify verifier();
    void announce(const Attempt& attempt);
    void report(const Problem& problem, std::string_view activity) const;

    void distil(const ProblemRecord& record, const Verify& verify);
    void check_final_best(const ProblemRecord& record);

    void time_all_again(const ProblemRecord& record);
    void time_again_if_free(const ProblemRecord& record);

    const ProblemRecord& add_problem(const TaskSource& task, const TaskOptions& options);
    std::optional<Baseline> time_pytorch(const Problem& problem, const Attempt& best, bool compile,
                                         const std::vector<TaskSource>& others);

    EventSink sink_;
    std::stop_token stop_;
    bool times_pytorch_;
    Verifiers verifiers_;
    std::set<std::string> without_baseline_;  ///< problems for which a host has failed to time PyTorch
    std::map<std::string, Gate> final_checks_;
    std::set<std::string> timed_again_;  ///< problems whose untimed kernels have had a try in this run
    Roles first_roles_;                  ///< before the records, so that a mistyped name creates no workspace
    Records records_;
    std::size_t announced_items_;
    Settings settings_ = records_.workspace().settings();
    Baselines baselines_;
    Search search_;
    Spending spending_;
    PendingSteering steering_;
    BatchRunner runner_;
};

}  // namespace evokernel
