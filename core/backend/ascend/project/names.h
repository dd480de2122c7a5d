#pragma once

#include <string>
#include <string_view>
#include <vector>

// How an operator's name is spelled in its files and functions.
namespace evokernel {

/// "AddCustom" as "add_custom".
std::string snake_case(std::string_view type);

/// The names of the `__global__` functions in `source`.
std::vector<std::string> kernel_entries(std::string_view source);

/// The headers that `source` includes by name.
std::vector<std::string> included_names(std::string_view source);

/// The text inside the brackets of each use of `macro` in `source`, without spaces.
std::vector<std::string> macro_arguments(std::string_view source, std::string_view macro);

}  // namespace evokernel
