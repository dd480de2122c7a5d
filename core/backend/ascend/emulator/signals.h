#pragma once

namespace evokernel_emu {

/// At the start of a launch.
void forget_signals();
void check_signals_at_exit();

}  // namespace evokernel_emu
