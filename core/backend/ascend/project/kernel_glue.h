#pragma once

#include "core/backend/ascend/project/description.h"

// The code that the real tools generate round a project's kernel.
namespace evokernel {

/// What comes before the kernel's file: its tiling structures, GET_TILING_DATA, TILING_KEY_IS and DTYPE_*.
std::string kernel_prelude(const HostDescription& host, const KernelChoice& choice, bool defines_tiling);

/// Includes the kernel's `file`, and defines `choice.symbol()` to launch its function `entry`.
std::string kernel_entry(const HostDescription& host, const KernelChoice& choice, const std::string& file,
                         const std::string& entry);

}  // namespace evokernel
