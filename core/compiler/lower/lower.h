#pragma once

#include "core/compiler/ir/program.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"
#include "core/domain/problem.h"

namespace evokernel::compiler {

/// What chooses among the ways to lower an operator.
struct Style {
    Dialect dialect = Dialect::Cpu;
    Structure knobs;
};

/// Steps for each operator, in the graph's order. Throws Unsupported, naming what it cannot lower.
Program lower(const Problem& problem, const Style& style);

}  // namespace evokernel::compiler
