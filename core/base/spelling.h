#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

/// How many characters must be added, dropped or replaced to make one text of the other.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The first of `names` that is nearest to `written`; empty if there are none.
std::string nearest_name(std::string_view written, const std::vector<std::string>& names);

}  // namespace evokernel
