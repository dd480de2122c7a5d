#pragma once

#include "core/domain/problem.h"

namespace evokernel {

/// Whether `--fit` has changed a size, other than those that the user set or that are `kept`.
bool was_shrunk(const Problem& problem, const Sizes& kept = {});

/// What makes the same problem at the sizes that its task is written with. The user's own sizes stay.
TaskOptions options_as_written(const Problem& problem, const Sizes& kept = {});

}  // namespace evokernel
