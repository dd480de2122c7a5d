#pragma once

#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

/// What makes `later` wait for `earlier` within one core, as a finding's remedy.
inline std::string how_to_order(Pipe earlier, Pipe later, bool is_cube_core) {
    constexpr PerPipe<const char*> kHardwareNames{"S", "V", "MTE2", "MTE3", "M", "MTE1", "FIX"};
    if (earlier == Pipe::Cube && !is_cube_core) {
        return "Call that Matmul's WaitIterateAll or WaitGetTensorC between the two, or use the blocking "
               "form. "
               "PipeBarrier and SyncAll do not wait for the cube core";
    }
    if (later == Pipe::Cube && !is_cube_core) return "Put PipeBarrier<PIPE_ALL> before the Matmul call";
    return text_of("Put SetFlag<HardEvent::", kHardwareNames[index_of(earlier)], "_",
                   kHardwareNames[index_of(later)], "> and WaitFlag between the two");
}

}  // namespace evokernel_emu
