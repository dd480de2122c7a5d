#pragma once

#include "core/backend/ascend/emit/layout.h"

namespace evokernel::compiler {

/// Steps that work on one tile together, as a list of operations in which nothing is computed twice.
struct Pass {
    enum class Kind {
        Compute,
        Accumulate,  ///< the step's reduction or scan of its one operand
        Finish,      ///< stores or keeps the step's result
    };
    struct Node {
        Kind kind = Kind::Compute;
        Instruction instruction;
        const Step* step = nullptr;
        std::size_t last_use = 0;
    };

    std::span<const Step> steps;
    std::vector<Node> nodes;

    /// Whether it is one step, within loops over that step's own axes.
    bool loops = false;
};

std::vector<Pass> passes_of(const Layout& layout);

}  // namespace evokernel::compiler
