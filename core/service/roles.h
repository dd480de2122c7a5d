#pragma once

#include "core/search/plan.h"
#include "core/service/options.h"

namespace evokernel {

/// Throws InputError for a name that means nothing, or a cap on cost that could not hold.
Roles roles_from(const EngineOptions& options);

/// The calls that may be under way at once.
int concurrency_of(const Roles& roles);

}  // namespace evokernel
