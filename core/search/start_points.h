#pragma once

#include "core/search/batch.h"
#include "core/search/known_times.h"

namespace evokernel {

/// What the greedy choice of a start point goes by. Recipes are weighed from the fastest kernel first, since
/// what they would do to each is known.
Merit merit_of_starts(const Method& method, bool applies_recipes);

/// Every feasible kernel, best first by that. One that waits to be timed has no standing yet, unless it is
/// `wanted`. Other than under the paper's rule, a start point's value is its log speed-up over the best.
std::vector<PoolEntry> start_points(const ProblemRecord& record, const Values& values,
                                    const KnownTimes& times, const SearchOptions& options, Merit merit,
                                    const Attempt* wanted);

}  // namespace evokernel
