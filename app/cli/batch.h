#pragma once

#include "app/cli/arguments.h"

namespace evokernel::cli {

struct BatchOptions {
    std::string list;
    std::string results;  ///< in the workspace if empty
    bool builds_only = false;
    bool rehearses = false;
    int paper_trials = 5;

    bool operator==(const BatchOptions&) const = default;
};

/// Scores many candidates. It records no attempts, and skips those that its file of results already has.
ExitStatus verify_batch(const Arguments& arguments, const BatchOptions& options);

}  // namespace evokernel::cli
