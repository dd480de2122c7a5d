#pragma once

#include "core/memory/retrieval.h"
#include "core/search/batch.h"
#include "core/search/plan.h"

namespace evokernel {

/// The choices of one attempt: its start point, and the items of its context. They follow from the seed, the
/// problem's attempts and its place, and change nothing.
class Planner {
public:
    /// A refinement tries the commit `start` first, if one is given.
    Planner(const Records& records, const Roles& roles, const SearchOptions& options,
            const std::vector<std::string>& tags, Place place, const std::string& start);

    /// Epsilon-greedily, of those that the generator has not refused; a draft has none. False if it has
    /// refused all.
    bool choose_start();

    Context retrieve();

    /// Nothing if the generator refuses this start point.
    std::optional<Plan> generate(const Context& context);

    /// Why there is nothing left.
    const std::string& refusal() const { return refusal_; }

private:
    void retrieve_items(Context& context);
    void add_api_templates(const Context& context, Query query);
    std::vector<const MemoryItem*> chosen_items() const;
    const std::shared_ptr<Generator>& generator() const { return roles_.writer(!is_drafting_); }

    const Memory& memory_;
    const ProblemRecord& record_;
    const Roles& roles_;
    const SearchOptions& options_;
    const std::vector<std::string>& tags_;
    Place place_;
    const Attempt* wanted_;
    Random random_;
    Policy policy_;
    bool is_drafting_;
    bool may_draft_;
    std::vector<PoolEntry> starts_;  ///< the chosen first
    std::vector<PoolEntry> refused_starts_;
    Retrieval retrieval_;
    std::string refusal_;
};

}  // namespace evokernel
