#pragma once

#include "core/backend/ascend/emulator/chip.h"

namespace evokernel_emu {

/// The one that is modelled. It has the costs that a chip's file may set.
[[gnu::visibility("hidden")]] inline Chip chip;

}  // namespace evokernel_emu

/// The cost model's other figures, in cycles unless they say otherwise. docs/emulator.md gives the basis of
/// each.
namespace evokernel_emu::costs {

constexpr double kBasicBlock = 2;
constexpr double kIssue = 4;
constexpr double kCacheHit = 5;
constexpr double kCacheMiss = 130;

constexpr double kReadAgainstWrite = 0.8;  // for a repeat that reads and writes one bank
constexpr double kReducePerRepeat = 7;
constexpr double kSortedPerCycle = 2;

constexpr double kShortestCopy = 20;
constexpr double kCopyRow = 3;
constexpr double kCopyOutLatency = 135;
constexpr double kCopyOutBytesPerCycle = 66;

constexpr double kCubeStart = 8;
constexpr double kLeftBytesPerCycle = 256;   // L1 to L0A
constexpr double kRightBytesPerCycle = 128;  // L1 to L0B
constexpr double kTableBytesPerCycle = 32;
constexpr double kStoreBytesPerCycle = 128;

constexpr double kShareOfMemoryPeak = 0.89;
constexpr double kShareOfL2Peak = 0.65;
constexpr double kExposedShareOfMisses = 0.09;  // a copy that misses L2 is late, whatever else overlaps it

constexpr double kSyncAll = 1000;
constexpr double kCrossCoreFlag = 300;
constexpr double kBlockStart = 200;
constexpr double kLaunchMicroseconds = 0.6;

/// How much longer a read takes when this many cores make it at the same moment.
inline double contention(double cores) {
    const double crowd = (cores - 1) / 14;
    return 1 + 1.9 * crowd * crowd * crowd / (1 + crowd * crowd * crowd);
}

}  // namespace evokernel_emu::costs
