#pragma once

#include "core/base/process.h"

// All that a host needs from us: the worker's programs, their sources, and the files that they
// read.
namespace evokernel {

/// Changes whenever any of it does.
const std::string& worker_version();

/// The script that receives it, and starts the worker.
std::string start_script();

/// With our own programs only if `machine` is our architecture.
void send_worker(Process& to, std::string_view machine);

}  // namespace evokernel
