#pragma once

#include "core/domain/memory_item.h"
#include "core/domain/problem.h"

namespace evokernel {

/// No comment, name or chip changes its keys.
Workload workload_of(const Problem& problem);

}  // namespace evokernel
