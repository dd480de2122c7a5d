#pragma once

#include "core/backend/profiler_csv.h"

namespace evokernel {

/// What ncu is asked for, set apart by commas.
std::string nsight_metrics();

/// From `ncu --csv --page raw --print-units base`. Kernels count by their time.
tl::expected<Profile, std::string> read_nsight_csv(std::string_view log);

}  // namespace evokernel
