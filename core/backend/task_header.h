#pragma once

#include <string>

#include "core/domain/problem.h"

namespace evokernel {

/// The text of `task.h`: each tensor's name, type and sizes, and the scalar arguments, as constants.
/// Extents that vary are functions of a call's `sizes`.
std::string task_header(const Problem& problem);

/// "2*tokens+1" as "2*sizes[0]+1".
std::string formula_in_cpp(std::string_view formula, const std::vector<VaryingSize>& varying);

}  // namespace evokernel
