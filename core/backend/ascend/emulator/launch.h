#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/backend/ascend/emulator/global_memory.h"
#include "core/backend/ascend/emulator/knowledge.h"
#include "core/backend/ascend/emulator/traffic.h"

namespace evokernel_emu {

using Kernel = void (*)(const void*);

struct Launch {
    std::uint32_t blocks;
    Kernel vector_half;
    Kernel cube_half = nullptr;
    KernelType type = KernelType::Vector;  ///< unless it declares another
    std::vector<std::max_align_t> arguments;
    Site site;
};

/// What the cores of one kind did in a launch, in cycles. Each is timed as if it had the memory to itself.
struct CoreUsage {
    int cores = 0;
    PipeUse pipes;            ///< of an average core
    std::vector<Span> spans;  ///< the start of block 0
};

/// One core's traffic, and how many cores it stands for.
struct SampledTraffic {
    Traffic traffic;
    double weight = 1;
    bool is_cube = false;
};

/// A launch's work from one meeting of all its cores to the next. Nothing overlaps across those.
struct Phase {
    double slowest_core = 0;
    double average_core = 0;
    std::array<double, 2> copying_in{};  ///< of an average core of each kind
    std::vector<SampledTraffic> traffic;
};

struct LaunchUsage {
    Site site = nullptr;
    std::array<CoreUsage, 2> kinds;  ///< vector, then cube
    double share_of_cores = 0;
    double slowest_core = 0;
    double average_core = 0;
    std::vector<Phase> phases;
    std::int64_t blocks = 0;
    std::int64_t blocks_run = 0;
    std::int64_t blocks_at_once = 0;
};

/// Runs every block, or with `samples` only the first, one in the middle and the last, and scales those up.
LaunchUsage run_launch(const Launch& launch, bool samples);

// For the running launch.

/// The cores of one kind that run it, of one block or of all.
std::vector<CoreId> running_cores(bool are_cubes, std::int64_t block = -1);

/// The launch's block that the running core works on.
std::int64_t running_block();

/// The running core has met all others.
void end_phase();

/// Whether the kernel declares a type that gets no signals between cores.
bool is_declared_unmixed();

/// Faults unless `count` cores of the running one's kind, or all if it is 0, can run at the same time.
void require_all_at_once(const char* call, std::int64_t count);

/// Lets the other cores run until `is_ready`. If that can never be, `why_not` is the fault.
void pause_until(const std::function<bool()>& is_ready, const std::function<Finding()>& why_not);

/// From now on a cube core does the Matmul calls of each block's vector cores.
void serve_vector_cores();

}  // namespace evokernel_emu
