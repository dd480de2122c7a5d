#pragma once

#include "core/base/files.h"
#include "core/package/exported_kernel.h"

namespace evokernel {

struct WrittenExport {
    std::vector<fs::path> files;
    fs::path set_aside;  ///< the folder of files that may have been the user's, if there were any
};

/// Takes the place of an earlier export in `folder`. Throws InputError, and writes nothing, if a file that
/// the user wrote or changed is in the way.
WrittenExport write_export(ExportFiles files, const fs::path& folder);

}  // namespace evokernel
