#pragma once

#include "core/base/files.h"
#include "core/domain/source.h"

namespace evokernel {

/// The candidate in a native file, an operator project's folder or a six-string file.
/// Throws InputError.
Source read_candidate(const fs::path& path);

/// The project that `text` holds as Python string assignments, if it has a kernel or a host part. It is
/// parsed and never run, and prose or code fences round the assignments do no harm.
std::optional<OperatorProject> six_string_project(std::string_view text);

}  // namespace evokernel
