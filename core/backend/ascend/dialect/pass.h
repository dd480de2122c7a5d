#pragma once

#include "core/backend/ascend/dialect/layout.h"
#include "core/compiler/loops/loops.h"

namespace evokernel::compiler::ascend {

/// Stages that work on one tile together, as a list of operations in which nothing is computed twice.
struct Pass {
    enum class Kind {
        Compute,
        Accumulate,  ///< the stage's reduction or scan of its one operand
        Finish,      ///< stores or keeps the stage's result
    };
    struct Node {
        Kind kind = Kind::Compute;
        Instruction instruction;
        const Stage* stage = nullptr;
        std::size_t last_use = 0;
    };

    std::span<const Stage> stages;
    std::vector<Node> nodes;

    /// Whether it is one stage, within loops over that stage's own axes.
    bool loops = false;
};

Pass pass_of(const Statement& work);

}  // namespace evokernel::compiler::ascend
