#pragma once

#include <string>
#include <vector>

#include "core/base/files.h"

namespace evokernel {

/// The value of one of this process's variables, or nothing if it is unset.
std::string environment_variable(const char* name);

/// All of them, as NAME=value.
std::vector<std::string> whole_environment();

/// `path`, with the user's home in place of a leading `~/`.
fs::path expand_home(const std::string& path);

}  // namespace evokernel
