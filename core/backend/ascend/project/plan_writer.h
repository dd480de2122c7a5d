#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/domain/json.h"

namespace evokernel {

/// Writes a project's plan as C++. Its buffers become expressions such as `at(workspace, 512)`.
class PlanWriter {
public:
    explicit PlanWriter(const Json& plan);
    virtual ~PlanWriter() = default;

    /// Defines `workspace_bytes` and `run`, and embeds the file of constants as `evokernel_constants`. `run`
    /// begins with the statements in `body`.
    std::string entry_points(const Json& steps, std::string body = "");

protected:
    using Count = std::uint64_t;

    /// What the framework keeps at the start of an operator's workspace.
    static constexpr Count kSystemWorkspaceBytes = 16 << 20;

    /// Padded as PyTorch's allocator pads on the device.
    std::string reserve(Count bytes);
    std::string address(const Json& tensor) const;

    /// Of the operators' own workspace, which is at `kOperators`. It comes last, so that an overrun is seen.
    Count operator_bytes_ = 0;

private:
    virtual std::string copy(const Json& step) const = 0;
    virtual std::string constant(const Json& step) const = 0;
    virtual std::string launch(const Json& step) = 0;

    std::vector<std::string> buffers_;
    Count reserved_ = 0;
};

}  // namespace evokernel
