#pragma once

#include "core/search/planner.h"
#include "core/search/reward_rule.h"
#include "core/search/turn.h"

namespace evokernel {

/// The draft-and-refine method of docs/memory.md.
class Search {
public:
    /// The attempt as it is stored, or why the generator has nothing left.
    using Result = tl::expected<const Attempt*, std::string>;

    Search(Records& records, Roles roles, SearchOptions options);
    Search(const Search&) = delete;

    /// The method. In each round, every problem of a Batch that has budget takes one turn at this.
    Async<Result> attempt(Turn& turn);

    bool has_budget(const ProblemRecord& record) const {
        return record.generated(options_.check) < options_.budget_for(record.problem.id);
    }

    /// The first steps alone, for a client that answers the question itself.
    tl::expected<Plan, std::string> plan(const Place& place);

    /// What `attempt` would begin with. It changes nothing.
    tl::expected<Plan, std::string> plan_in_turn(const Turn& turn);

    /// Has `writer` refine one part of the attempt `start`.
    tl::expected<Plan, std::string> plan_part(const Place& place, const std::shared_ptr<Generator>& writer,
                                              const std::string& start, const std::string& part);

    std::optional<Rival> rival(const ProblemRecord& record) const { return rival_in(record, options_.check); }

    /// The last step alone: stores an attempt with its trace, and any experience.
    const Attempt& store(Attempt attempt, std::optional<MemoryItem> experience);

    /// Stores the recipes that a problem's best kernel gives. `verify` may be empty; see `distilled`.
    MemoryChange distil(const ProblemRecord& record, const Verify& verify);

    /// Attempts in hand keep the generator that they began with.
    void reconfigure(Roles roles, const Method& method);

    void set_wishes(const std::string& problem, TaskWishes wishes) {
        options_.wishes[problem] = std::move(wishes);
    }

    const Roles& roles() const { return roles_; }
    const SearchOptions& options() const { return options_; }
    const RewardRule& rule() const { return *rule_; }
    const std::vector<std::string>& tags(const std::string& problem);

private:
    /// An attempt on its way into the records.
    struct Verified {
        Attempt attempt;
        std::string rival;  ///< the commit of the best kernel when it was verified
        std::optional<MemoryItem> experience;
        std::vector<std::string> notes;
    };

    tl::expected<Plan, std::string> plan_by(const Roles& roles, const Place& place,
                                            const Planner::Wishes& wishes);

    Async<Verified> verify(Turn& turn);
    Async<> review(Verified& verified, Turn& turn);
    Async<> catch_up(Verified& verified, Turn& turn);

    Records& records_;
    Roles roles_;
    SearchOptions options_;
    ScheduleSpaces spaces_;
    std::unique_ptr<const RewardRule> rule_;
    std::map<std::string, std::vector<std::string>> tags_;  ///< by problem
};

}  // namespace evokernel
