#pragma once

#include "core/records/problem_record.h"
#include "core/workspace/contents.h"

namespace evokernel {

/// The attempts of `record` that a revocation changes, as it leaves them. The false pass and its repeats
/// become infeasible. An attempt that was timed against it is compared with the true best of its time
/// instead. All of these, and those that started from it, lose their rewards.
std::vector<Attempt> revised_attempts(const ProblemRecord& record, const Revocation& revocation);

}  // namespace evokernel
