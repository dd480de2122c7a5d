#pragma once

#include "core/backend/ascend/project/description.h"
#include "core/domain/json.h"

namespace evokernel {

/// A `run` that carries out a project's plan on a real NPU, through its generated aclnn functions. As for
/// Launcher, only numbers are taken from the plan. Throws Unavailable for a step that needs PyTorch's own
/// kernels.
std::string acl_launcher(const Json& plan, const HostDescription& host, std::string_view constants);

/// What msopgen makes the project of one operator from.
std::string operator_prototype(const HostDescription& host, std::size_t index);

}  // namespace evokernel
