#pragma once

#include "core/search/search.h"

namespace evokernel {

/// Whether a latency was measured on other hardware than the problem is on now.
using IsStale = std::function<bool(const Latency&)>;

/// The numbers of the kernels to be timed again, the best first: each that the machine was too busy to time,
/// and each that the results are stated against, if its time is stale.
std::vector<int> due_for_timing(const ProblemRecord& record, const CheckSettings& check,
                                const IsStale& is_stale);

/// Verifies an attempt's kernel again for its time, and records that as a new attempt outside the budget. It
/// earns the reward that the first went without. Or says why there is still no time, and records nothing.
Search::Result time_again(Records& records, Search& search, const Verify& verify, const std::string& problem,
                          int number);

}  // namespace evokernel
