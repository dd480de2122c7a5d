#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/domain/names.h"

namespace evokernel {

enum class DType { Float32, Float64, Float16, BFloat16, Int64, Int32, Int16, Int8, UInt8, Bool };
constexpr auto enum_names(DType) {
    return std::array{"float32", "float64", "float16", "bfloat16", "int64",
                      "int32",   "int16",   "int8",    "uint8",    "bool"};
}

std::int64_t element_bytes(DType type);
bool is_floating(DType type);

using Shape = std::vector<std::int64_t>;

/// A task's module-level sizes, by name.
using Sizes = std::map<std::string, std::int64_t>;

std::int64_t element_count(const Shape& shape);

/// Row-major strides, in elements.
Shape dense_strides(const Shape& shape);

/// "[4, 128]".
std::string format_shape(const Shape& shape);

/// A changed buffer is an output in the same memory as the weight of its name.
enum class TensorRole { Argument, Weight, Result, ChangedArgument, ChangedBuffer };
constexpr auto enum_names(TensorRole) {
    return std::array{"argument", "weight", "result", "changed argument", "changed buffer"};
}

struct TensorSpec {
    std::string name;
    DType dtype = DType::Float32;
    Shape shape;
    TensorRole role = TensorRole::Argument;

    /// Empty unless an extent varies. Then each extent as a sum of products of whole numbers and varying
    /// sizes, such as "2*tokens+1" or "4096", and `shape` is what those come to at the largest sizes.
    /// A division by a whole number is rounded down: "(tokens+1)/2", or "8*((tokens+1)/2)".
    std::vector<std::string> formulas;

    std::int64_t bytes() const { return element_count(shape) * element_bytes(dtype); }
};

/// A C identifier for each tensor, all different.
std::vector<std::string> identifiers_of(const std::vector<TensorSpec>& tensors);

}  // namespace evokernel
