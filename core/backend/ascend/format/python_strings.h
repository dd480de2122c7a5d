#pragma once

#include <map>
#include <string>
#include <string_view>

namespace evokernel {

/// The variables that `text` sets to string literals at the start of a line, by name. Literals may be raw,
/// joined with `+` or put in brackets, and may name earlier variables. All other lines are passed over.
std::map<std::string, std::string> python_strings(std::string_view text);

}  // namespace evokernel
