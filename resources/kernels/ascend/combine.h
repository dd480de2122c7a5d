#pragma once

#include "ascend/tiles.h"

enum class By { Add, Sub, Mul, Div, Max, Min };

template <By kBy, class... Arguments> INLINE void combine(const Arguments&... arguments) {
    if constexpr (kBy == By::Add) Add(arguments...);
    if constexpr (kBy == By::Sub) Sub(arguments...);
    if constexpr (kBy == By::Mul) Mul(arguments...);
    if constexpr (kBy == By::Div) Div(arguments...);
    if constexpr (kBy == By::Max) Max(arguments...);
    if constexpr (kBy == By::Min) Min(arguments...);
}

// How an operand covers a tile: its strides in 32-byte blocks, within a repeat, along a line, and between
// lines.
struct Whole {
    static constexpr uint8_t kBlock = 1, kRepeat = 8;
    INLINE int32_t line(Span span) { return span.pitch / 8; }
};
struct Line {  // the same for every line
    static constexpr uint8_t kBlock = 1, kRepeat = 8;
    INLINE int32_t line(Span) { return 0; }
};
struct Column {  // a block for each line, from in_blocks
    static constexpr uint8_t kBlock = 0, kRepeat = 0;
    INLINE int32_t line(Span) { return 1; }
};

INLINE Tile in_blocks(const Tile& blocks, const Tile& column, int32_t lines) {
    Brcb(blocks, column, uint8_t((lines + 7) / 8), BrcbRepeatParams(1, 8));
    return blocks;
}

template <class Cover> INLINE Tile part_of(const Tile& tile, Span span, int32_t line, int32_t repeat) {
    return tile[(line * Cover::line(span) + repeat * Cover::kRepeat) * 8];
}

// Combines operands that are broadcast over a tile. The repeats run along the lines or down them, whichever
// takes fewer calls.
template <By kBy, class A, class B, class To = Whole>
INLINE void broadcast(const Tile& to, const Tile& a, const Tile& b, Span span) {
    const int32_t repeats = span.width / 64;
    const bool along = span.lines <= repeats || span.pitch / 8 > 255;
    const BinaryRepeatParams strides(1, A::kBlock, B::kBlock, along ? To::kRepeat : To::line(span),
                                     along ? A::kRepeat : A::line(span), along ? B::kRepeat : B::line(span));
    for (int32_t line = 0; line < span.lines; line += along ? 1 : span.lines) {
        for (int32_t repeat = 0; repeat * 64 < span.width;) {
            const int32_t taken = along && repeat < repeats ? repeats : 1;
            combine<kBy>(part_of<To>(to, span, line, repeat), part_of<A>(a, span, line, repeat),
                         part_of<B>(b, span, line, repeat), uint64_t(least(64, span.width - repeat * 64)),
                         uint8_t(along ? taken : span.lines), strides);
            repeat += taken;
        }
    }
}
