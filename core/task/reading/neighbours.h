#pragma once

#include <map>
#include <string>

#include "core/base/files.h"
#include "core/domain/problem.h"

namespace evokernel {

using Modules = std::map<std::string, std::string>;

/// What `task` uses of the modules in `folder`. Nothing is run, and Python needs no PyTorch for it.
Modules used_modules(const TaskSource& task, const fs::path& folder);

/// Cuts the modules of a problem that release 0.1 stored whole.
void cut_stored_modules(Problem& problem);

}  // namespace evokernel
