#pragma once

#include "core/compiler/ir/program.h"

namespace evokernel::compiler {

/// Which buffers depend on weights alone.
class Weights {
public:
    /// `stages` are in order of execution.
    Weights(Frame& frame, const std::vector<const Stage*>& stages);
    explicit Weights(Program& program);

    /// A buffer that has been added since is taken to be prepared.
    bool is_constant(BufferId buffer) const { return buffer >= is_constant_.size() || is_constant_[buffer]; }
    bool is_constant(const Expr& value) const;

    /// Makes a constant buffer prepared, and all that it is computed from.
    void prepare(BufferId buffer);

private:
    Frame& frame_;
    std::vector<bool> is_constant_;
    std::vector<std::vector<BufferId>> sources_;
};

/// Keeps the order of the prepared stages, and of the others.
void put_prepared_first(Program& program);

}  // namespace evokernel::compiler
