#pragma once

#include <string>

namespace evokernel {

/// What a native file's entry points need of it, with no `#include` and no `extern "C"`, and with its macros
/// undefined at the end. `source` must have no `<<<>>>` left, or the kernels would count as needed.
std::string host_code_of(const std::string& source);

}  // namespace evokernel
