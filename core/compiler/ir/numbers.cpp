#include "core/compiler/ir/numbers.h"

#include <algorithm>
#include <cmath>

namespace evokernel::compiler {
namespace {

Number count_of_values(DType whole) { return std::ldexp(1.0L, static_cast<int>(8 * element_bytes(whole))); }

Number rounded_to_sixteen_bits(DType type, float value) {
    if (value == 0 || !std::isfinite(value)) return value;
    const bool is_half = type == DType::Float16;
    const int last_place = std::max(std::ilogb(value), is_half ? -14 : -126) - (is_half ? 10 : 7);
    const auto rounded = std::ldexp(std::rint(std::ldexp(value, -last_place)), last_place);
    return is_half && std::abs(rounded) > 65504 ? value * kInfinity : rounded;
}

}  // namespace

DType promoted(DType a, DType b) {
    if (a == b || b == DType::Bool) return a;
    if (a == DType::Bool) return b;
    if (is_floating(a) != is_floating(b)) return is_floating(a) ? a : b;
    if (element_bytes(a) != element_bytes(b)) return element_bytes(a) > element_bytes(b) ? a : b;
    return is_floating(a) ? DType::Float32 : DType::Int16;
}

Number least_of(DType type) {
    if (is_floating(type)) return -std::numeric_limits<Number>::infinity();
    return type == DType::UInt8 || type == DType::Bool ? 0 : -count_of_values(type) / 2;
}

Number greatest_of(DType type) {
    if (is_floating(type)) return std::numeric_limits<Number>::infinity();
    return type == DType::Bool ? 1 : least_of(type) + (count_of_values(type) - 1);
}

Number cast_to(DType type, Number value) {
    if (type == DType::Float64) return static_cast<double>(value);
    if (type == DType::Float32) return static_cast<float>(value);
    if (is_floating(type)) return rounded_to_sixteen_bits(type, static_cast<float>(value));
    if (type == DType::Bool) return value != 0 ? 1 : 0;
    if (!std::isfinite(value)) return element_bytes(type) >= 4 ? least_of(type) : 0;
    const auto count = count_of_values(type);
    const auto rest = std::fmod(std::trunc(value), count) + 0;  // there is no whole number -0
    return rest > greatest_of(type) ? rest - count : rest < least_of(type) ? rest + count : rest;
}

}  // namespace evokernel::compiler
