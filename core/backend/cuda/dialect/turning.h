#pragma once

#include "core/backend/cuda/dialect/operands.h"

// `transpose`, for a 16-bit product whose threads could only load single elements, such as a convolution.
namespace evokernel::compiler::cuda {

/// Copies of its operands in which one axis of the depth is innermost, and then the nest, which reads those.
/// Nothing if that cannot be done, or would not pay.
std::vector<Nest> with_turned_operands(Plan& plan, const Nest& nest, const Contraction& product);

bool reads_turned_operand(const Plan& plan, const Contraction& product);

}  // namespace evokernel::compiler::cuda
