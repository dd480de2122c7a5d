#pragma once

#include "core/compiler/ir/nest.h"

// The types in which a matrix unit takes its operands.
namespace evokernel::compiler {

/// An operand of a product, by the largest load in it.
struct Factor {
    BufferId buffer = 0;
    bool is_computed = false;
};

/// Temporaries are float32, but in a task whose inputs all have one 16-bit type, PyTorch would have rounded
/// them to it too.
DType multiplied_in(const Plan& plan, std::span<const Factor> factors);

/// Whether PyTorch has them all in 8-bit integers.
bool are_bytes(const Plan& plan, std::span<const Factor> factors);

/// Keeps in `type` each temporary that a matrix unit would round to it anyway.
void narrow_temporaries(Plan& plan, std::span<const Factor> factors, DType type);

}  // namespace evokernel::compiler
