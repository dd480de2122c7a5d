#pragma once

#include "core/base/environment.h"
#include "core/execute/programs.h"

namespace evokernel {

/// The GCC that builds candidates. A cluster's own is often too old, so EVOKERNEL_CXX can name another.
inline std::string host_compiler() {
    const auto named = environment_variable("EVOKERNEL_CXX");
    return named.empty() ? "/usr/bin/g++" : trusted_command({named}).arguments.front();
}

}  // namespace evokernel
