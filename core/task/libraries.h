#pragma once

#include <optional>
#include <string>

#include "core/domain/problem.h"
#include "core/task/python_environment.h"

namespace evokernel {

/// Fills in the hash of each of the libraries' files, as they are now.
void hash_libraries(TaskNeeds& needs, const PythonEnvironment& python);

/// The first of the libraries' files that has changed, gone or appeared since they were hashed.
std::optional<std::string> changed_library(const TaskNeeds& needs, const PythonEnvironment& python);

/// Throws InputError if there is one, since PyTorch would then answer for another task.
void require_same_libraries(const TaskSource& task, const PythonEnvironment& python);

/// Changes when a library is installed or removed, which a task may be asking about.
std::string installed_names(const PythonEnvironment& python);

}  // namespace evokernel
