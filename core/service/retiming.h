#pragma once

#include <functional>

#include "core/service/problem_record.h"

namespace evokernel {

/// Whether a latency was measured on other hardware than the problem is on now.
using IsStale = std::function<bool(const Latency&)>;

/// The numbers of the kernels to be timed again, the best first: each that the machine was too busy to time,
/// and each that the results are stated against, if its time is stale.
std::vector<int> due_for_timing(const ProblemRecord& record, const CheckSettings& check,
                                const IsStale& is_stale);

}  // namespace evokernel
