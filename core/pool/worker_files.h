#pragma once

#include "core/base/process.h"

// The kit is all that a host needs from us: the worker's programs, their sources, and the files that they
// read.
namespace evokernel {

/// Changes whenever anything in the kit does.
const std::string& kit_name();

/// The script that receives the kit, and starts the worker.
std::string start_script();

/// With our own programs only if `machine` is our architecture.
void send_kit(Process& to, std::string_view machine);

}  // namespace evokernel
