#pragma once

#include "core/domain/attempt.h"

// An attempt at a glance. explanation.h has the arithmetic.
namespace evokernel {

/// One sentence: why its items were picked, what they changed, and what that gained. `parent` is its start
/// point, at least in outline, or null.
std::string headline_of(const Attempt& attempt, const Attempt* parent);

/// The same for one entry of its pool.
std::string headline_of(const Attempt& attempt, const PoolEntry& entry, const Attempt* parent);

/// For an attempt that has yet to be made.
std::string forecast_of(const Attempt& planned);
std::string forecast_for(const Attempt& planned, const PoolEntry& entry);

struct FunnelStage {
    std::string name;
    std::size_t items = 0;
};

/// From all of memory to the items that were used, as far as it is on record. Only the first stage has API
/// templates.
std::vector<FunnelStage> funnel_of(const Attempt& attempt);

}  // namespace evokernel
