#pragma once

#include "core/backend/tools.h"
#include "core/domain/source.h"

// CANN has hundreds of headers, and many names for each. A few of ours stand for them all.
namespace evokernel {

/// Whether the emulator has a header of this name, or one that stands for it.
bool is_stood_in_for(const std::string& name);

/// Writes a header for each such name that `files` include, and gives the options that find them.
Words write_other_names(const fs::path& folder, const ProjectFiles& files);

}  // namespace evokernel
