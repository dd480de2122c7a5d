#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "core/backend/ascend/emulator/operation.h"

/// Elements of every type are worked on as floats or as 64-bit integers, a chunk at a time.
namespace evokernel_emu {

constexpr bool is_floating(Type type) { return type <= Type::Bfloat16; }
const char* name_of(Type type);

/// Narrowing wraps.
void to_integers(Type type, const void* from, std::int64_t* to, std::size_t count);
void from_integers(Type type, const std::int64_t* from, void* to, std::size_t count);

template <class Visit>
void with_working_type(Type type, Visit visit) {
    if (is_floating(type))
        visit(float{});
    else
        visit(std::int64_t{});
}

constexpr std::size_t kChunk = 512;

template <class Visit>
void for_each_chunk(std::size_t count, Visit visit) {
    for (std::size_t start = 0; start < count; start += kChunk) visit(start, std::min(kChunk, count - start));
}

template <class Number>
class Chunk : public std::array<Number, kChunk> {
public:
    void copy(Type type, const void* from, std::size_t count) {
        if constexpr (std::is_same_v<Number, float>)
            to_floats(type, from, this->data(), count);
        else
            to_integers(type, from, this->data(), count);
    }

    /// The values, copied only if they need converting.
    const Number* view(Type type, const void* from, std::size_t count) {
        if (type == kTypeOf<Number>) return static_cast<const Number*>(from);
        copy(type, from, count);
        return this->data();
    }

    void store(Type type, void* to, std::size_t count) const {
        if constexpr (std::is_same_v<Number, float>)
            from_floats(type, this->data(), to, count);
        else
            from_integers(type, this->data(), to, count);
    }
};

template <class Number>
Number number_from_bits(Type type, std::uint64_t bits) {
    Chunk<Number> one;
    one.copy(type, &bits, 1);
    return one[0];
}

// NaN wins, as on the device. NOLINTBEGIN(misc-redundant-expression)
template <class Number>
Number larger(Number a, Number b) {
    return a < b || b != b ? b : a;
}
template <class Number>
Number smaller(Number a, Number b) {
    return b < a || b != b ? b : a;
}
// NOLINTEND(misc-redundant-expression)

}  // namespace evokernel_emu
