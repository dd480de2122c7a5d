#pragma once

#include "core/domain/attempt.h"
#include "core/domain/problem.h"

namespace evokernel {

/// What a user brings to a problem: a kernel to start from, and baselines to beat.
struct OwnWork {
    /// Reads the files that `options` names. Throws InputError.
    explicit OwnWork(const TaskOptions& options);

    std::optional<Attempt> start;  ///< yet to be verified
    std::vector<TaskSource> baselines;
};

/// Whether `timed` has each of `baselines`, as their files now are.
bool covers(const Baseline& timed, const std::vector<TaskSource>& baselines);

}  // namespace evokernel
