#pragma once

#include <array>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/execute/programs.h"

namespace evokernel {

/// The GCC that builds candidates: the one in EVOKERNEL_CXX, or else the first that is new enough of the
/// system's own, Ubuntu 22.04's second, and that of a conda environment or a module.
inline std::string host_compiler() {
    if (const auto named = environment_variable("EVOKERNEL_CXX"); !named.empty())
        return trusted_command({named}).arguments.front();
    static const std::string kFound = [] {
        constexpr int kLeastVersion = 12;
        const std::string on_path = paths::find_on_path("g++").value_or("");
        for (auto file : std::array<std::string, 3>{"/usr/bin/g++", "/usr/bin/g++-12", on_path}) {
            if (!fs::exists(file)) continue;
            const auto version = run_to_end(trusted_command({file, "-dumpversion"}), Seconds(60), {}).text;
            if (std::strtol(version.c_str(), nullptr, 10) >= kLeastVersion) return file;
        }
        throw EnvironmentError("there is no GCC {} or later. Install one, or name it in EVOKERNEL_CXX",
                               kLeastVersion);
    }();
    return kFound;
}

}  // namespace evokernel
