#pragma once

#include "core/verify/kernel_process.h"

namespace evokernel {

/// Runs every trial in one process, so that state kept between calls shows, and returns the slowest call.
/// Throws Rejection, which says how many of the `kind` passed and what was wrong with the first that did not.
KernelProcess::Call check_trials(Verification& verification, const fs::path& library, const Trials& trials,
                                 std::string_view kind = "trials");

/// Likewise, in a process that may have been called before, at other sizes.
KernelProcess::Call check_trials(Verification& verification, KernelProcess& process, const Trials& trials,
                                 std::string_view kind);

}  // namespace evokernel
