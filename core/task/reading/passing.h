#pragma once

#include "core/domain/problem.h"

namespace evokernel {

/// Reads the files and variables that the user passes into `task`, whose folder is set. Throws InputError.
void pass_in(const Passed& passed, TaskSource& task);

}  // namespace evokernel
