#pragma once

#include "core/generate/generator.h"
#include "core/memory/memory.h"

// What a ban takes out of a schedule.
namespace evokernel {

/// A practice's ban covers its steps, other than those of a smaller recipe that it builds on.
std::vector<Ban> bans_of(const std::vector<const MemoryItem*>& banned, const Memory& memory);

/// All that hold for a problem. A body whose recipe has retired, as it does when its kernel is revoked,
/// counts as banned.
std::vector<Ban> bans_for(const Reach& problem, const Memory& memory);

/// `schedule`, less the banned bodies and steps.
Schedule allowed(Schedule schedule, const std::vector<Ban>& bans, const std::string& target);

/// `steps`, less those that a ban covers, whichever stages they name.
std::string allowed_steps(const std::string& steps, const std::vector<Ban>& bans);

/// The start point's schedule, less the banned bodies and steps, and those that a banned trace brought into
/// it. A draft's is empty.
Schedule allowed_start(const Context& context);

}  // namespace evokernel
