#pragma once

#include "core/base/descriptor.h"
#include "core/base/files.h"

namespace evokernel {

/// The lock that a folder's one writer holds; an empty descriptor if someone else has it.
Descriptor try_writer_lock(const fs::path& folder);

/// Throws EnvironmentError if someone else has the lock.
Descriptor writer_lock(const fs::path& folder);

}  // namespace evokernel
