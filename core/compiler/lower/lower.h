#pragma once

#include "core/compiler/dialect.h"
#include "core/compiler/ir/program.h"
#include "core/domain/problem.h"

namespace evokernel::compiler {

/// What chooses among the ways to lower an operator.
struct Style {
    const Dialect& dialect;
    Structure knobs;
};

/// Steps for each operator, in the graph's order. Throws Unsupported, naming what it cannot lower.
Program lower(const Problem& problem, const Style& style);

}  // namespace evokernel::compiler
