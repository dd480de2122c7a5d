#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/domain/json.h"

namespace evokernel {

/// Where the buffers of a project's plan lie, as expressions in its launcher: `at(workspace, 512)`.
class PlanMemory {
public:
    using Count = std::uint64_t;

    /// What the framework keeps at the start of an operator's workspace.
    static constexpr Count kSystemWorkspaceBytes = 16 << 20;

    explicit PlanMemory(const Json& plan);

    /// Padded as PyTorch's allocator pads on the device.
    std::string reserve(Count bytes);
    std::string address(const Json& tensor) const;

    /// Defines `workspace_bytes`, and `kOperators` as the place of the operators' own workspace. That comes
    /// last, so that an overrun of it is seen.
    std::string sizes(Count operator_bytes) const;

    /// Defines `at`, and embeds the file of constants as `evokernel_constants`.
    static std::string helpers();

private:
    std::vector<std::string> buffers_;
    Count reserved_ = 0;
};

}  // namespace evokernel
