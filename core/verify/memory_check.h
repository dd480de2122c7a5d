#pragma once

#include "core/backend/tools.h"
#include "core/verify/kernel_process.h"

namespace evokernel {

/// Builds a `cpu` kernel with AddressSanitizer, and with its own heap and stack poisoned, and calls it on
/// the last trial of each size. A fault throws Rejection, with its line. If the checker cannot run here,
/// this gives the reason.
std::optional<std::string> check_memory(Verification& verification, const Tools& tools,
                                        const std::string& source, const std::vector<Trials>& listed);

}  // namespace evokernel
