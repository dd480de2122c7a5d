#pragma once

#include <span>

#include "core/backend/ascend/emulator/launch.h"

namespace evokernel_emu {

/// Turns what one call's launches used into a latency, and reports its profile. Returns microseconds.
double report_profile(std::span<const LaunchUsage> launches);

}  // namespace evokernel_emu
