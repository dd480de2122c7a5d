#pragma once

#include <algorithm>
#include <cmath>

#include "core/domain/attempt.h"

// Recorded latencies, which were not timed side by side.
namespace evokernel {

/// Nothing if the machine was too busy to tell.
inline std::optional<double> microseconds_of(const std::optional<Latency>& latency) {
    return latency && !latency->is_disturbed ? std::optional(latency->microseconds) : std::nullopt;
}

/// For two of one problem, which names the chip that is modelled.
inline bool is_same_hardware(const Latency& one, const Latency& other) {
    if (one.kind == LatencyKind::Modelled || other.kind == LatencyKind::Modelled)
        return one.kind == other.kind && one.machine == other.machine;
    return one.device == other.device &&
           (one.machine == other.machine || one.machine.empty() || other.machine.empty());
}

/// How many times as fast as `other` a kernel is. Nothing unless both were timed undisturbed on the same
/// hardware.
inline std::optional<double> speedup_of(const Latency& kernel, const Latency& other) {
    if (kernel.is_disturbed || other.is_disturbed || !is_same_hardware(kernel, other)) return std::nullopt;
    return other.microseconds / kernel.microseconds;
}

/// Feasible attempts, fastest first. Those whose times cannot be compared with that of `best` come last.
inline void sort_by_latency(std::vector<const Attempt*>& attempts, const Attempt& best) {
    std::ranges::stable_sort(attempts, {}, [&](const Attempt* attempt) {
        return attempt == &best
                   ? 1
                   : speedup_of(*best.verdict.latency, *attempt->verdict.latency).value_or(HUGE_VAL);
    });
}

}  // namespace evokernel
