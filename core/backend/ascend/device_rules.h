#pragma once

#include <tl/expected.hpp>

#include "core/domain/verdict.h"
#include "core/execute/sandbox.h"

namespace evokernel {

/// An Ascend C file as g++ is given it: launches are already rewritten.
struct DeviceCode {
    fs::path folder;                        ///< the compiler runs here, and only reads
    std::string file;                       ///< relative to `folder`
    std::vector<std::string> flags;         ///< the -D, -I and -include options that g++ gets
    std::vector<fs::path> include_folders;  ///< the emulator's and the stand-ins'; not the candidate's own
};

std::optional<fs::path> find_clang();

/// What is legal C++ and yet refused by the real compiler, found by one pass of clang. Meant for code that
/// g++ has accepted. An empty list is a pass. The error says why the pass did not run, and is worded as a
/// warning.
tl::expected<std::vector<Finding>, std::string> check_device_rules(const Sandbox& sandbox,
                                                                   const DeviceCode& code,
                                                                   const std::stop_token& stop);

}  // namespace evokernel
