#pragma once

#include <optional>
#include <vector>

#include "core/domain/attempt.h"
#include "core/domain/problem.h"

namespace evokernel {

/// A problem with all that has been tried on it. Each check has its own budget, start points and best,
/// so that a pass under the paper's check never stands in for a strict one.
struct ProblemRecord {
    Problem problem;
    std::vector<Attempt> attempts;
    std::optional<Baseline> baseline;  ///< the latest

    const Attempt* find(std::string_view commit) const;
    std::vector<const Attempt*> under(const CheckSettings& check) const;

    /// The start points: every distinct kernel that passed. One that was timed again keeps its place.
    std::vector<const Attempt*> feasible(const CheckSettings& check) const;

    /// The last kernel to beat its predecessor side by side. Latencies from different moments are not
    /// compared.
    const Attempt* best(const CheckSettings& check = {}) const;

    /// The attempts that count against the budget: all but hand edits, and kernels that were timed again.
    int generated(const CheckSettings& check = {}) const;

    /// How many attempts have gone by since the last new best.
    int stalled(const CheckSettings& check) const;
};

}  // namespace evokernel
