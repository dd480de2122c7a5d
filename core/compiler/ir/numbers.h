#pragma once

#include <limits>

#include "core/domain/tensor.h"

// The types that arithmetic is done in, and their values.
namespace evokernel::compiler {

/// Holds every int64 and every float64.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Up to here, float32 holds every whole number.
constexpr std::int64_t kWholeNumbersInFloat32 = 1 << 24;

constexpr bool has_sixteen_bit_floats(DType type) {
    return type == DType::Float16 || type == DType::BFloat16;
}

/// What a tensor's elements are computed in: their own type, but float32 for 16-bit floats and for truth.
constexpr DType arithmetic_of(DType type) {
    return has_sixteen_bit_floats(type) || type == DType::Bool ? DType::Float32 : type;
}

/// PyTorch's type for an operation on tensors of these two.
DType promoted(DType a, DType b);

/// The ends of a type, which for a floating one are infinite.
Number least_of(DType type);
Number greatest_of(DType type);

/// What a cast to `type` makes of `value`. A whole number wraps.
Number cast_to(DType type, Number value);

}  // namespace evokernel::compiler
