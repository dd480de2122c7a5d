#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

using Cells = std::vector<std::string>;

/// For what a vendor's tools print, which a host has to read with no library. The trimmed cells of each line.
/// There is always a line, and every line has a cell.
std::vector<Cells> parse_csv(std::string_view text);

}  // namespace evokernel
