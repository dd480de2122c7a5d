#pragma once

#include "core/backend/ascend/format/recording.h"

namespace evokernel {

/// A native file's host code, made to work out an operator's steps from the shapes of each call.
struct LaunchPlanner {
    std::string header;  ///< defines `operator_plan::plan_for`

    /// Each `<<<>>>` of the source, with arguments that are read from `tiling_data` and `tensors`, and no
    /// blocks. One that no host code reaches has no kernel. The workspace is the largest at any listed size.
    LaunchRecording sites;

    std::string fields;   ///< of the tiling data, after `step`
    std::string copiers;  ///< functions that copy the library's tiling structures into such fields
    std::string copies;   ///< statements that call them, from `step` to `tiling`
};

/// Tries the host code at the listed sizes, in the sandbox. Throws InputError if it does not build without
/// the device's headers, or if a launch cannot be put into tiling data.
LaunchPlanner plan_launches(const Tools& tools, const Problem& problem, const std::string& source);

}  // namespace evokernel
