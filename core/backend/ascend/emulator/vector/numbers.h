#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "core/backend/ascend/emulator/operation.h"

/// Elements of every type are worked on as floats or as 64-bit integers, a chunk at a time.
namespace evokernel_emu {

constexpr bool is_floating(Type type) { return type <= Type::Bfloat16; }
const char* name_of(Type type);

/// Narrowing wraps.
void widen(Type type, const void* from, std::int64_t* to, std::size_t count);
void narrow(Type type, const std::int64_t* from, void* to, std::size_t count);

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
    void copy(Type type, const void* from, std::size_t count) { widen(type, from, this->data(), count); }

    /// The values, copied only if they need converting.
    const Number* view(Type type, const void* from, std::size_t count) {
        if (type == kTypeOf<Number>) return static_cast<const Number*>(from);
        copy(type, from, count);
        return this->data();
    }

    void store(Type type, void* to, std::size_t count) const { narrow(type, this->data(), to, count); }
};

template <class Number>
Number number_from_bits(Type type, std::uint64_t bits) {
    Number number;
    widen(type, &bits, &number, 1);
    return number;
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
