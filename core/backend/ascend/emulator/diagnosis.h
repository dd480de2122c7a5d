#pragma once

#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

/// A cube core's pipes have names of their own, since a mixed kernel shows both kinds.
constexpr std::array<std::array<const char*, kPipes + 1>, 2> kPipeNames{
    {{"scalar", "vector", "copy_in", "copy_out", "cube", "cube", "cube", "other cores"},
     {"cube_scalar", "vector", "cube_copy_in", "cube_copy_out", "cube", "cube_load", "cube_store",
      "other cores"}}};

/// Sums over a call's launches, in cycles.
struct Totals {
    double elapsed = 0;
    double start_up = 0;
    double memory = 0;
    double crowded = 0;
    double cores = 0;              ///< elapsed, weighted by the share of the chip's cores that are at work
    std::array<PipeUse, 2> kinds;  ///< an average vector core, then an average cube core

    double share(bool of_cube, Pipe pipe) const {
        return kinds[of_cube ? 1 : 0].busy[index_of(pipe)] / elapsed;
    }
};

struct Diagnosis {
    const char* bottleneck;
    std::string text;
};

Diagnosis diagnose(const Totals& totals);

}  // namespace evokernel_emu
