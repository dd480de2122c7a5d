#pragma once

#include "core/domain/problem.h"

namespace evokernel::compiler {

/// The problem's graph, without detours that would cost whole passes. Nodes that nothing reads are left in.
/// A `_softmax` may gain the operand `beside`: one more term for each row, which has no result of its own.
Graph simplified_graph(const Problem& problem);

}  // namespace evokernel::compiler
