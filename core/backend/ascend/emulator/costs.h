#pragma once

/// The cost model's figures, in cycles unless they say otherwise. docs/emulator.md gives the basis of each.
namespace evokernel_emu::costs {

constexpr double kBasicBlock = 2;
constexpr double kIssue = 4;
constexpr double kLocalAccess = 10.7;
constexpr double kCacheHit = 5;
constexpr double kCacheMiss = 130;

constexpr double kVectorStart = 25;
constexpr double kTwoSourcesPerRepeat = 1.2;
constexpr double kBankConflictPerRepeat = 2;
constexpr double kReducePerRepeat = 7;
constexpr double kGatheredPerCycle = 5;

struct CopyCosts {
    double start;
    double bytes_per_cycle;
};
constexpr CopyCosts kCopyIn{210, 47};
constexpr CopyCosts kCopyOut{135, 66};
constexpr double kCopyRow = 4;

constexpr double kShareOfMemoryPeak = 0.89;
constexpr double kShareOfL2Peak = 0.65;

constexpr double kSyncAll = 1000;
constexpr double kBlockStart = 200;
constexpr double kLaunchMicroseconds = 0.6;
constexpr double kLaunchMicrosecondsPerCore = 0.04;

}  // namespace evokernel_emu::costs
