#pragma once

#include "core/backend/tools.h"
#include "core/domain/problem.h"
#include "core/domain/source.h"

namespace evokernel {

/// A native Ascend file as an operator project. An operator has one kernel, so the file's kernels become its
/// steps, and the binding calls it once for each launch that `run` makes. Throws InputError.
ProjectFiles project_from_native(const Tools& tools, const Problem& problem, const std::string& source);

}  // namespace evokernel
