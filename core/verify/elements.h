#pragma once

#include <bit>

#include "core/task/trials.h"

namespace evokernel {

struct BFloat16 {
    std::uint16_t bits;
    explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

struct Float16 {
    std::uint16_t bits;
    explicit operator float() const {
        // Shifted into a float's fields the value is 2^112 too small, subnormals included.
        const std::uint32_t magnitude = bits & 0x7FFFU;
        const auto shifted = std::bit_cast<float>(magnitude << 13 | (magnitude >= 0x7C00U ? 0x7F800000U : 0));
        return ((bits & 0x8000U) != 0 ? -0x1p112F : 0x1p112F) * shifted;
    }
};

template <class T>
std::span<const T> elements_of(Bytes bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Calls `use` with the elements in `bytes`, and with a zero of the type that they are compared in.
template <class Use>
auto with_elements(DType type, Bytes bytes, const Use& use) {
    switch (type) {
        case DType::Float32: return use(elements_of<float>(bytes), float{});
        case DType::Float64: return use(elements_of<double>(bytes), double{});
        case DType::Float16: return use(elements_of<Float16>(bytes), float{});
        case DType::BFloat16: return use(elements_of<BFloat16>(bytes), float{});
        case DType::Int64: return use(elements_of<std::int64_t>(bytes), std::int64_t{});
        case DType::Int32: return use(elements_of<std::int32_t>(bytes), std::int32_t{});
        case DType::Int16: return use(elements_of<std::int16_t>(bytes), std::int16_t{});
        case DType::Int8: return use(elements_of<std::int8_t>(bytes), std::int8_t{});
        default: return use(elements_of<std::uint8_t>(bytes), std::uint8_t{});
    }
}

}  // namespace evokernel
