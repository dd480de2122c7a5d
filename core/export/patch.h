#pragma once

#include <vector>

#include "core/base/files.h"
#include "core/domain/attempt.h"

namespace evokernel {

struct WrittenPatch {
    fs::path file;
    fs::path root;                   ///< where to apply it: the top of the user's repository, if there is one
    std::vector<std::string> paths;  ///< that it changes
    std::vector<std::string> warnings;
};

/// Whether `attempt` is a project if the user's own kernel is one, and else a native file.
bool can_patch(const Attempt& imported, const Attempt& attempt);

/// Writes into `folder` the patch that makes `attempt` of the user's own files, in their own encodings and
/// line ends. Those files are only read. Throws InputError.
WrittenPatch export_patch(const Attempt& imported, const Attempt& attempt, const fs::path& folder);

}  // namespace evokernel
