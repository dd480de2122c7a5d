#pragma once

#include <tl/expected.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.h"
#include "core/domain/hardware.h"
#include "core/domain/verdict.h"

// Reading what the vendors' profilers write. Columns are found by name, and any may be missing.
namespace evokernel {

/// A line of a CSV file: its numbers, by the names of their columns.
using CsvRow = std::map<std::string, double, std::less<>>;

/// The lines after the first that have a number in `column`. Thousands may be set apart by commas.
std::vector<CsvRow> readings_in(std::string_view csv, std::string_view column);

using Cells = std::vector<std::string>;

/// For what a vendor's tools print, which a host has to read with no library. The trimmed cells of each line.
/// There is always a line, and every line has a cell.
std::vector<Cells> parse_csv(std::string_view text);

}  // namespace evokernel
