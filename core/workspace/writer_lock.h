#pragma once

#include "core/base/descriptor.h"
#include "core/base/files.h"

// The lock is on a regular file, since a network file system shares no lock on a folder between machines.
namespace evokernel {

/// The lock that a folder's one writer holds; an empty descriptor if someone else has it. Throws
/// EnvironmentError if the folder cannot be locked.
Descriptor try_writer_lock(const fs::path& folder);

/// Throws EnvironmentError if someone else has the lock.
Descriptor writer_lock(const fs::path& folder);

/// Writes nothing.
bool has_writer(const fs::path& folder);

}  // namespace evokernel
