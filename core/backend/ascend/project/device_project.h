#pragma once

#include "core/backend/ascend/project/builder.h"

namespace evokernel {

/// Builds an operator project with CANN's own tools, all in the sandbox: msopgen makes a project, which gets
/// the candidate's sources and none of its scripts. Gives a library that carries out `plan`, with the
/// operators installed in `opp` beside it. Throws BuildFailure, or Unavailable.
fs::path build_project_for_device(const Tools& tools, const Problem& problem, const ProjectLayout& layout,
                                  const HostDescription& host, const Json& plan,
                                  const std::string& constants);

}  // namespace evokernel
