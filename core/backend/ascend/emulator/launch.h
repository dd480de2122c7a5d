#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/backend/ascend/emulator/global_memory.h"
#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

struct Launch {
    std::uint32_t blocks;
    void (*kernel)(const void*);
    std::vector<std::max_align_t> arguments;
    Site site;
};

/// What a launch asked of the chip, in cycles. Each core is timed as if it had the memory to itself.
struct LaunchUsage {
    Site site = nullptr;
    int cores = 0;
    double share_of_cores = 0;
    double slowest_core = 0;
    double average_core = 0;
    PerPipe<double> busy{};  ///< of an average core
    Traffic traffic;
    std::vector<Span> spans;  ///< the start of block 0
    std::int64_t blocks = 0;
    std::int64_t blocks_run = 0;
};

/// Runs every block, or with `samples` only the first, one in the middle and the last, and scales those up.
LaunchUsage run_launch(const Launch& launch, bool samples);

/// Turns what one call's launches used into a latency, and reports its profile. Returns microseconds.
double report_profile(std::span<const LaunchUsage> launches);

}  // namespace evokernel_emu
