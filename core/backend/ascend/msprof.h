#pragma once

#include "core/backend/profiler_csv.h"

namespace evokernel {

/// From the output folder of `msprof op`, for a call that moves `bytes`. Its shares are the emulator's.
tl::expected<Profile, std::string> read_msprof_folder(const fs::path& folder, const Hardware& hardware,
                                                      double bytes);

}  // namespace evokernel
