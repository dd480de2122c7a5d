#pragma once

#include "core/base/files.h"
#include "core/domain/source.h"

namespace evokernel {

/// If the project in `folder` includes files from elsewhere in its repository: it and those, by their paths
/// from the repository's top. Otherwise it is returned as it is.
ProjectFiles with_shared_files(const fs::path& folder, ProjectFiles files);

}  // namespace evokernel
