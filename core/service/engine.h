#pragma once

#include <set>
#include <stop_token>

#include "core/pool/verifiers.h"
#include "core/service/options.h"
#include "core/service/rounds.h"

namespace evokernel {

/// The one engine behind the command line, the window and the MCP server. It works on the calling thread, and
/// must stay on it.
class Engine {
public:
    Engine(const EngineOptions& options, EventSink sink, const std::stop_token& stop);
    Engine(const Engine&) = delete;

    const Records& records() const { return records_; }
    const SearchOptions& search_options() const { return search_.options(); }

    /// What this run's calls to models have taken, failed ones too.
    Usage usage() const { return spending_.total(); }

    /// Makes a problem of a task file and records it, with the user's own kernel if `options` names one.
    const ProblemRecord& load(const fs::path& file, TaskOptions options);

    /// Adds a problem to the batch that `step` works on.
    void enlist(const std::string& problem) { rounds_.enlist(problem); }

    /// Works on the batch until an attempt is recorded, or for a moment if it is waiting for a model. False
    /// once every problem has stopped, or the run has halted.
    bool step() { return rounds_.step(); }

    /// Verifies and records someone's own source. It earns no item any credit.
    const Attempt& verify_edit(const std::string& problem, const Source& source, const std::string& parent,
                               std::string summary);

    /// For a client that answers the questions itself: the next attempt's plan, and then its verdict.
    tl::expected<Plan, std::string> plan(const std::string& problem);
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

    // Steering. Each takes effect on the next attempt, and is recorded with it.
    void steer(const std::string& item, Steering steering);
    void choose_start(const std::string& problem, const std::string& commit);
    void leave_note(const std::string& problem, const std::string& note);

    /// Adds an item, or replaces the one that has its id.
    void put_item(MemoryItem item);

    /// Also saves `settings` in the workspace.
    void configure(const Settings& settings);

    /// Takes the generators, the reviewers and the caps from `options`.
    void choose_crew(const EngineOptions& options);
    events::Configured configuration() const;

    /// Has `step` make an attempt again without one of its items, ahead of the batch.
    void redo_without(const std::string& commit, const std::string& item);

    Rounds& rounds() { return rounds_; }
    Spending& spending() { return spending_; }

    /// The user's own baselines, by problem.
    using Baselines = std::map<std::string, std::vector<TaskSource>>;
    Baselines& baselines() { return baselines_; }

private:
    void import_start(const ProblemRecord& record, Attempt start);
    Rounds::Hooks hooks();
    void announce(const Attempt& attempt);
    void announce(const MemoryItem& item) const;
    void pass_on_news() const;
    void announce_guidance(const std::string& problem);
    void report(const Problem& problem, std::string_view activity) const;

    Verdict verdict_on(const Problem& problem, const Source& source, const std::optional<Rival>& rival);
    void check_final_best(const ProblemRecord& record);

    void time_again(const ProblemRecord& record);
    void time_again_if_free(const ProblemRecord& record);

    Problem load_on_host(const TaskSource& task, const TaskOptions& options);
    std::function<bool()> send_away(const ProblemRecord& record, const Plan& plan);
    std::optional<Baseline> compare_on_host(const Problem& problem, const Attempt& best, bool compile,
                                            const std::vector<TaskSource>& others);

    EngineOptions options_;
    EventSink sink_;
    std::stop_token stop_;
    Verifiers verifiers_;
    std::set<std::string> without_baseline_;  ///< problems for which a host has failed to time PyTorch
    std::map<std::string, Gate> final_checks_;
    std::set<std::string> timed_again_;  ///< problems whose untimed kernels have had a try in this run
    Crew crew_;                          ///< before the records, so that a mistyped name creates no workspace
    Records records_;
    std::size_t announced_items_;
    Settings settings_ = records_.workspace().settings();
    Baselines baselines_;
    Search search_;
    Spending spending_;
    Rounds rounds_;
};

}  // namespace evokernel
