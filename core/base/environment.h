#pragma once

#include <string>

#include "core/base/files.h"

namespace evokernel {

/// The value of one of this process's variables, or nothing if it is unset.
std::string environment_variable(const char* name);

/// `path`, with the user's home in place of a leading `~/`.
fs::path expand_home(const std::string& path);

}  // namespace evokernel
