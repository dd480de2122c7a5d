#pragma once

#include "core/verify/kernel_process.h"

namespace evokernel {

/// Runs every trial in one process, so that state kept between calls shows, and returns the slowest call.
/// The process may have been called before, at other sizes.
/// Throws Rejection, which says how many of the `kind` passed and what was wrong with the first that did not.
KernelProcess::Call check_trials(Verification& verification, KernelProcess& process, const Trials& trials,
                                 std::string_view kind = "trials");

}  // namespace evokernel
