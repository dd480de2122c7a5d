#pragma once

#include "core/memory/retrieval.h"
#include "core/search/batch.h"
#include "core/search/known_times.h"
#include "core/search/plan.h"

namespace evokernel {

/// The choices of one attempt: its start point, and the items of its context. They follow from the seed, the
/// problem's attempts and its place, and change nothing.
class Planner {
public:
    /// What the problem is like.
    struct Subject {
        const std::vector<std::string>& tags;
        Situation situation;
    };

    struct Wishes {
        std::string start;          ///< the commit that a refinement tries first, if any
        bool is_asked_for = false;  ///< so it is made however little it is likely to gain
        std::string part;           ///< the only one to change, if any
    };

    Planner(const Records& records, const Roles& roles, const SearchOptions& options, Subject subject,
            Place place, const Wishes& wishes);

    /// Of those that the generator has not refused; a draft has none. False if no other is worth a try.
    bool choose_start();

    Context retrieve();

    /// Nothing if the generator refuses this start point.
    std::optional<Plan> generate(const Context& context);

    /// Why there is nothing left.
    const std::string& refusal() const { return refusal_; }

private:
    std::vector<const PoolEntry*> refused_peers(const PoolEntry& start) const;
    bool has_real_chance(const PoolEntry& start) const;
    const Attempt& attempt_at(const PoolEntry& start) const;
    Query query_for(const Context& context, Stage stage) const;
    void retrieve_items(Context& context, bool fills_slots);
    void add_to_draft(Context& context);

    /// True if the start point needs no item to give a kernel that is worth an attempt.
    bool set_base(Context& context);
    void weigh_recipes(Context& context, std::size_t most, std::optional<double> least_promise);
    void add_api_templates(const Context& context, Query query);
    std::vector<const MemoryItem*> chosen_items() const;
    const std::shared_ptr<Generator>& generator() const { return roles_.writer(!is_drafting_); }

    const Memory& memory_;
    const ProblemRecord& record_;
    const Roles& roles_;
    const SearchOptions& options_;
    Subject subject_;
    Place place_;
    TaskWishes wishes_;
    const Attempt* wanted_;
    double least_gain_;
    KnownTimes times_;
    Random random_;
    Policy policy_;
    bool is_drafting_;
    bool may_draft_;
    std::vector<PoolEntry> starts_;  ///< the chosen first
    std::vector<PoolEntry> refused_starts_;
    Retrieval retrieval_;
    std::vector<std::string> borrowed_;
    std::string refusal_;
    std::string early_stop_;  ///< why what is left is not worth an attempt, if anything is
};

}  // namespace evokernel
