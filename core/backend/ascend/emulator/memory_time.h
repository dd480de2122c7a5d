#pragma once

#include <span>

#include "core/backend/ascend/emulator/launch.h"

namespace evokernel_emu {

/// What a phase's traffic alone would take, in cycles.
struct MemoryTime {
    double in_memory = 0;
    double in_l2 = 0;
    double least = 0;         ///< if each byte were moved once
    double missed_bytes = 0;  ///< that go to or come from main memory
    std::array<double, 2>
        crowded{};  ///< what reads of one place at one moment add to a core's copies, by its kind
};

/// One for each phase of a call's launches. A call is timed when it has run before, so data that fits L2 is
/// there.
std::vector<MemoryTime> memory_times(std::span<const LaunchUsage> launches);

}  // namespace evokernel_emu
