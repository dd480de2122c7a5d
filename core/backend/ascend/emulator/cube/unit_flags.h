#pragma once

#include "core/backend/ascend/emulator/core.h"

/// With unit flags, Mmad and Fixpipe wait for each other's fractals in L0C, and so overlap.
namespace evokernel_emu {

/// Makes `operation` wait for those of `others` that it meets. It may start `overlap` before they end.
inline bool follow_flagged(const Operation& operation, const std::vector<CubeSettings::Flagged>& others,
                           const Local& sums, std::int64_t bytes, double overlap) {
    const auto first = core().offset_of(sums.data);
    bool has_met = false;
    for (auto other : others) {
        if (other.end <= first || first + bytes <= other.first) continue;
        other.ended.time -= std::min(overlap, other.cycles);
        core().timeline.wait(operation.pipe(), other.ended);
        has_met = true;
    }
    return has_met;
}

inline void note_flagged(const Operation& operation, std::vector<CubeSettings::Flagged>& own,
                         const Local& sums, std::int64_t bytes, double cycles) {
    const auto first = core().offset_of(sums.data);
    std::erase_if(
        own, [&](const auto& earlier) { return first <= earlier.first && earlier.end <= first + bytes; });
    own.push_back({first, first + bytes, core().timeline.stamp(operation.pipe()), cycles});
}

}  // namespace evokernel_emu
