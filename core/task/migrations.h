#pragma once

#include "core/task/oracle.h"

// Problems as release 0.1 stored them: with their modules whole, and no record of what they need.
namespace evokernel {

/// Cuts the modules of a problem that release 0.1 stored whole.
void cut_stored_modules(Problem& problem);

/// Whether `loaded` is `stored` again, under the other id that release 0.1 gave a task with neighbours or
/// libraries.
bool resumes(const Problem& loaded, const Problem& stored);

/// How such a problem differs from the task as it is now, if it does. PyTorch is asked.
std::optional<std::string> difference_without_needs(const Problem& stored, const TaskSource& now,
                                                    const Sandbox& sandbox, const std::stop_token& stop);

}  // namespace evokernel
