#pragma once

namespace evokernel_emu {

/// A core does not trap on an integer division by zero, and kernels rely on that where they drop the result.
/// From now on such a division gets a warning, and the kernel goes on.
void survive_divisions_by_zero();

}  // namespace evokernel_emu
