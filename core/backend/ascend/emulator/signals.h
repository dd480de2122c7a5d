#pragma once

namespace evokernel_emu {

/// At the start of a launch.
void forget_signals();

}  // namespace evokernel_emu
