#pragma once

#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/domain/problem.h"

namespace evokernel {

/// The files that a user means by `name`: a file, every task in a folder, or a bundled sample.
std::vector<fs::path> find_task_files(const std::string& name);

std::vector<std::string> sample_names();

/// Reads a task, what it uses of the modules beside it, and what the user passes in.
TaskSource read_task(const fs::path& file, const Passed& passed = {});

}  // namespace evokernel
