#pragma once

#include <set>

#include "core/backend/ascend/project/description.h"
#include "core/domain/json.h"

namespace evokernel {

constexpr auto kConstantsFile = "constants";

/// The `run` and `workspace_bytes` that make an operator project an ordinary candidate.
struct Launcher {
    /// From the bridge's plan of copies and launches. Only numbers are taken from it, since the project's own
    /// code could have written it.
    explicit Launcher(const Json& plan);

    std::string source;  ///< embeds kConstantsFile
    std::set<KernelChoice> kernels;
};

/// The same for a real NPU, through the project's generated aclnn functions. Throws Unavailable for a step
/// that needs PyTorch's own kernels.
std::string acl_launcher(const Json& plan, const HostDescription& host, std::string_view constants);

}  // namespace evokernel
