#pragma once

#include "core/base/files.h"
#include "core/package/exported_kernel.h"

namespace evokernel {

/// Takes the place of an earlier export in `folder`. Throws InputError, and writes nothing, if a file that
/// the user wrote or changed is in the way.
std::vector<fs::path> write_export(ExportFiles files, const fs::path& folder);

}  // namespace evokernel
