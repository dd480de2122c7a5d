#pragma once

#include "core/service/records.h"

namespace evokernel {

/// Drafting: +1 if feasible, else -1. Refining: -1 if infeasible, 0 for a tie, else tanh of the log speed-up
/// over the reference. Nothing without a verdict.
std::optional<double> raw_reward(const Attempt& attempt, const ProblemRecord& record,
                                 RewardReference reference);

/// Gives a verified attempt its reward, and the updates that follow: for each credited item and its start
/// point, and the first value of the attempt itself as a start point. Notes each value's change in the
/// retrieval.
void assign_credit(Attempt& attempt, const Records& records, const Method& method);

}  // namespace evokernel
