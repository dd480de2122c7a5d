#pragma once

#include "core/base/files.h"

struct git_odb;

namespace evokernel {

/// libgit2 1.5 never returns from reading a loose object whose file is cut short. This has `database` fail
/// such a read instead. Gives libgit2's status.
int guard_loose_objects(git_odb* database, const fs::path& objects);

}  // namespace evokernel
