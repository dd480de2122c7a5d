#include "core/backend/ascend/emulator/vector/numbers.h"

#include <bit>
#include <cmath>
#include <limits>

namespace evokernel_emu {
namespace {

// The two conversions have no branches, so that their loops are vectorised.

float widen_half(std::uint16_t bits) {
    const std::uint32_t magnitude = (bits & 0x7FFFU) << 13;
    const auto finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
    const std::uint32_t special = magnitude >= 0x7C00U << 13 ? 0x7F800000 : 0;
    return std::bit_cast<float>(finite | special | (bits & 0x8000U) << 16);
}

std::uint16_t narrow_to_half(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const auto magnitude = static_cast<std::int32_t>(bits & 0x7FFFFFFF);
    // Adding a half leaves just the bits that a subnormal keeps.
    const auto subnormal = std::bit_cast<std::int32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3F000000;
    const auto normal = (magnitude - (112 << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    const auto finite = magnitude < 113 << 23 ? subnormal : std::min(normal, 0x7C00);
    return static_cast<std::uint16_t>((magnitude > 0x7F800000 ? 0x7E00U : finite) | (bits >> 16 & 0x8000));
}

template <class Whole>
Whole saturate(float value) {
    using Limits = std::numeric_limits<Whole>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<float>(Limits::max())) return Limits::max();
    return value <= static_cast<float>(Limits::min()) ? Limits::min() : static_cast<Whole>(std::rint(value));
}

template <class Visit>
void with_whole_type(Type type, Visit visit) {
    switch (type) {
        case Type::Int8: return visit(std::int8_t{});
        case Type::Int16: return visit(std::int16_t{});
        case Type::Uint16: return visit(std::uint16_t{});
        case Type::Int32: return visit(std::int32_t{});
        case Type::Uint32: return visit(std::uint32_t{});
        case Type::Int64: return visit(std::int64_t{});
        case Type::Uint64: return visit(std::uint64_t{});
        default: return visit(std::uint8_t{});
    }
}

template <class From, class To, class Convert>
void convert(const void* from, void* to, std::size_t count, Convert function) {
    for (std::size_t i = 0; i < count; ++i) {
        From value;
        std::memcpy(&value, static_cast<const char*>(from) + i * sizeof(From), sizeof value);
        const auto result = static_cast<To>(function(value));  // NOLINT(bugprone-signed-char-misuse)
        std::memcpy(static_cast<char*>(to) + i * sizeof(To), &result, sizeof result);
    }
}

constexpr auto kSame = [](auto value) { return value; };

}  // namespace

const char* name_of(Type type) {
    constexpr std::array kNames{"float",    "half",    "bfloat16_t", "int8_t",  "uint8_t",  "int16_t",
                                "uint16_t", "int32_t", "uint32_t",   "int64_t", "uint64_t", "this type"};
    return kNames[static_cast<std::size_t>(type)];
}

void widen(Type type, const void* from, float* to, std::size_t count) {
    switch (type) {
        case Type::Float: return static_cast<void>(std::memmove(to, from, count * sizeof(float)));
        case Type::Half:
            return convert<std::uint16_t, float>(from, to, count, [](auto x) { return widen_half(x); });
        case Type::Bfloat16:
            return convert<std::uint16_t, float>(from, to, count, [](auto x) { return widen_bfloat16(x); });
        default:
            return with_whole_type(
                type, [&]<class Whole>(Whole) { convert<Whole, float>(from, to, count, kSame); });
    }
}

void narrow(Type type, const float* from, void* to, std::size_t count) {
    switch (type) {
        case Type::Float: return static_cast<void>(std::memmove(to, from, count * sizeof(float)));
        case Type::Half:
            return convert<float, std::uint16_t>(from, to, count, [](float x) { return narrow_to_half(x); });
        case Type::Bfloat16:
            return convert<float, std::uint16_t>(from, to, count,
                                                 [](float x) { return round_to_bfloat16(x); });
        default:
            return with_whole_type(
                type, [&]<class Whole>(Whole) { convert<float, Whole>(from, to, count, saturate<Whole>); });
    }
}

void widen(Type type, const void* from, std::int64_t* to, std::size_t count) {
    with_whole_type(type, [&]<class Whole>(Whole) { convert<Whole, std::int64_t>(from, to, count, kSame); });
}

void narrow(Type type, const std::int64_t* from, void* to, std::size_t count) {
    with_whole_type(type, [&]<class Whole>(Whole) { convert<std::int64_t, Whole>(from, to, count, kSame); });
}

}  // namespace evokernel_emu
