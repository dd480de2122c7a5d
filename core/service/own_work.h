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

/// The candidate in a file or folder. Throws InputError if it is plainly for another target.
Source read_candidate_for(const std::string& target, const std::string& path);

/// Whether `timed` has each of `baselines`, as their files now are.
bool covers(const Baseline& timed, const std::vector<TaskSource>& baselines);

}  // namespace evokernel
