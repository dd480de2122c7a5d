#pragma once

#include "core/backend/cuda/dialect/elements.h"
#include "core/backend/cuda/dialect/operands.h"

namespace evokernel::compiler::cuda {

/// Declares the operands of a kernel's `Engine`. Each has a `name` in lower case, and a tile whose type has
/// that name with a capital.
class OperandWriter {
public:
    OperandWriter(const NestJob& job, KernelBody& kernel, Elements& elements)
        : job_(job), kernel_(kernel), elements_(elements) {}

    /// For the block's threads to load.
    void declare(std::string_view name, const Operand& operand);

    /// Gives the kernel a map for bulk copies, and returns the Matrix at the indices of the batch.
    std::string matrix(std::string_view name, const Operand& operand);

private:
    const NestJob& job_;
    KernelBody& kernel_;
    Elements& elements_;
};

}  // namespace evokernel::compiler::cuda
