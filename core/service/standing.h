#pragma once

#include "core/domain/attempt.h"

// How an entry of a pool stood among the others.
namespace evokernel {

/// The entries that competed for the same slots. Each kind of item has its own.
std::vector<const PoolEntry*> rivals_of(const Attempt& attempt, const PoolEntry& entry);

/// As it is ranked: a value in context has the benefit of its doubt.
inline double ranked_value(const PoolEntry& entry) { return entry.q_before + entry.uncertainty.value_or(0); }

/// "ranked 2 of 7", or "tied with 3 others for place 1 of 7".
std::string describe_rank(const Attempt& attempt, const PoolEntry& entry);

/// How many recipes had their promise worked out.
std::size_t weighed_in(const Attempt& attempt);

/// The value of one of those as a speed-up, so many deviations from what is expected.
double expected_speedup(const PoolEntry& entry, double deviations);

/// "1.25x".
std::string as_factor(double factor);

}  // namespace evokernel
