#pragma once

#include "core/base/random.h"
#include "core/compiler/compiler.h"

namespace evokernel::testing {

/// A legal schedule, with some steps for every stage and some for stages by name, on axes and at sizes that
/// no backend would propose.
Schedule random_schedule(const compiler::Compiler& compiler, Random& random);

}  // namespace evokernel::testing
