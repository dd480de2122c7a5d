#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/base/files.h"
#include "core/domain/problem.h"

namespace evokernel {

using Modules = std::map<std::string, std::string>;

/// What `task` uses of the modules in `folder`. Nothing is run, and Python needs no PyTorch for it.
Modules used_modules(const TaskSource& task, const fs::path& folder);

/// The same, of the modules that `read` gives by their paths.
Modules cut_modules(const TaskSource& task,
                    const std::function<std::optional<std::string>(const std::string&)>& read);

}  // namespace evokernel
