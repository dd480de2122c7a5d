#pragma once

#include <tl/expected.hpp>

#include "core/base/files.h"
#include "core/domain/hardware.h"
#include "core/domain/verdict.h"

// What the vendors' profilers write, as a Profile. Columns are found by name, and any may be missing.
namespace evokernel {

/// A line of a CSV file: its numbers, by the names of their columns.
using CsvRow = std::map<std::string, double, std::less<>>;

/// The lines after the first that have a number in `column`. Thousands may be set apart by commas.
std::vector<CsvRow> readings_in(std::string_view csv, std::string_view column);

/// What ncu is asked for, set apart by commas.
std::string nsight_metrics();

/// From `ncu --csv --page raw --print-units base`. Kernels count by their time.
tl::expected<Profile, std::string> read_nsight_csv(std::string_view log);

/// From the output folder of `msprof op`, for a call that moves `bytes`. Its shares are the emulator's.
tl::expected<Profile, std::string> read_msprof_folder(const fs::path& folder, const Hardware& hardware,
                                                      double bytes);

}  // namespace evokernel
