#pragma once

#include "core/compiler/ir/program.h"
#include "core/compiler/schedule/requests.h"
#include "core/compiler/traits.h"
#include "core/domain/problem.h"

namespace evokernel::compiler {

/// Stages for each operator, in the graph's order, as `layout` and `winograd` steps ask. Throws Unsupported,
/// naming what it cannot lower.
Program lower(const Problem& problem, const Traits& traits, Requests& requests);

}  // namespace evokernel::compiler
