#pragma once

#include <string_view>

#include "core/runner/device.h"

namespace evokernel::runner {

/// Stands in for `run` with calls of a candidate's `run_part`, as the protocol's orders about parts ask.
class PartCalls {
public:
    /// `device` may be null.
    PartCalls(void* candidate, const Device* device, std::string_view order);

    static bool is_about_parts(std::string_view order);

    /// Null if the candidate has no `run_part`.
    Run run() const;

    /// Whether the call goes on from what an earlier one left in the outputs and the workspace.
    bool is_one_step() const { return is_one_step_; }

    /// After the call. A device says its own.
    static void say_times();

private:
    bool is_one_step_;
};

}  // namespace evokernel::runner
