#pragma once

#include "core/backend/target.h"

namespace evokernel {

/// What `Target::build_project` is for both Ascend targets.
std::optional<fs::path> build_operator_project(const Tools& tools, Oracle* oracle, const Problem& problem,
                                               const OperatorProject& project, Verdict& verdict);

}  // namespace evokernel
