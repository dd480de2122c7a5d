#pragma once

namespace evokernel_emu {

/// At the start of a launch.
void forget_signals();

/// The cross-core flags that wait for the running core.
void report_signals();
void check_signals_at_exit();

}  // namespace evokernel_emu
