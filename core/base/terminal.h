#pragma once

#include <string>
#include <string_view>

namespace evokernel {

/// The same JSON, with an escape for each character that `printable` would replace.
std::string printable_json(std::string_view json);

/// Throws EnvironmentError if any of what was written to standard output or error did not get there.
void flush_output();

}  // namespace evokernel
