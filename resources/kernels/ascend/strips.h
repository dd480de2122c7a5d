#pragma once

#include "ascend/combine.h"

// A tile of a few long lines. A repeat takes one block from each of eight lines, so a single call does them
// all. The lines lie twice an odd number of blocks apart, which puts those blocks in different banks.
struct Strip : Span {
    __aicore__ inline Strip(int32_t lines, int32_t width) : Span{lines, width, (width + 15) / 32 * 32 + 16} {}

    __aicore__ inline uint64_t lanes_from(int32_t line) const { return uint64_t(8 * least(8, lines - line)); }
    __aicore__ inline uint8_t repeats() const { return uint8_t((width + 7) / 8); }
};

template <By kBy, class A, class B>
INLINE void broadcast(const Tile& to, const Tile& a, const Tile& b, Strip span) {
    const BinaryRepeatParams strides(Whole::line(span), A::line(span), B::line(span), 1, A::kBlock,
                                     B::kBlock);
    for (int32_t line = 0; line < span.lines; line += 8)
        combine<kBy>(part_of<Whole>(to, span, line, 0), part_of<A>(a, span, line, 0),
                     part_of<B>(b, span, line, 0), span.lanes_from(line), span.repeats(), strides);
}

// It takes whole blocks, so what lies past a line's end must be hidden first.
template <By kBy>
INLINE void reduce_along(const Tile& column, const Tile& tile, const Tile& work, Strip span) {
    const BinaryRepeatParams strides(1, span.pitch / 8, 1, 0, 1, 0);
    for (int32_t line = 0; line < span.lines; line += 8) {
        const uint64_t lanes = span.lanes_from(line);
        Duplicate(work, kBy == By::Add ? 0.0f : kBy == By::Max ? -__builtin_inff() : __builtin_inff(), 64);
        combine<kBy>(work, tile[line * span.pitch], work, lanes, span.repeats(), strides);
        if constexpr (kBy == By::Add) BlockReduceSum(column[line], work, 1, int32_t(lanes), 1, 1, 8);
        if constexpr (kBy == By::Max) BlockReduceMax(column[line], work, 1, int32_t(lanes), 1, 1, 8);
        if constexpr (kBy == By::Min) BlockReduceMin(column[line], work, 1, int32_t(lanes), 1, 1, 8);
    }
}

// The lanes of each line that count. Hiding the others costs a call or two, where a mask would cost passes.
template <int32_t kLines> class Visible {
public:
    __aicore__ inline explicit Visible(Strip span) : span_(span) {
        for (int32_t line = 0; line < span.lines; ++line) begins_[line] = 0, ends_[line] = span.width;
    }
    __aicore__ inline void keep(int32_t line, int64_t begin, int64_t end) {
        begins_[line] = within(begin, span_.width), ends_[line] = within(end, span_.width);
    }

    __aicore__ inline void hide_rest(const Tile& tile, float value) const {
        for (int32_t line = 0; line < span_.lines; line += 8)
            hide_rest(tile[line * span_.pitch], value, begins_ + line, ends_ + line,
                      least(8, span_.lines - line));
    }

private:
    INLINE int32_t within(int64_t place, int32_t most) { return place < 0 ? 0 : least(place, most); }

    __aicore__ inline void hide_rest(const Tile& tile, float value, const int32_t* begins,
                                     const int32_t* ends, int32_t lines) const {
        int32_t any_begin = span_.width, all_begin = 0, all_end = span_.width, any_end = 0;
        for (int32_t line = 0; line < lines; ++line) {
            any_begin = least(any_begin, begins[line]), all_begin = -least(-all_begin, -begins[line]);
            all_end = least(all_end, ends[line]), any_end = -least(-any_end, -ends[line]);
        }
        for (int32_t at = 0; at < span_.width;) {
            if (at >= all_begin && at + 8 <= all_end) {
                at = all_end / 8 * 8;
                continue;
            }
            uint64_t hidden[2] = {0, 0};
            for (int32_t line = 0; line < lines; ++line) {
                const uint32_t seen =
                    (0xFFu << within(begins[line] - at, 8)) & ~(0xFFu << within(ends[line] - at, 8));
                hidden[0] |= uint64_t(~seen & 0xFF) << 8 * line;
            }
            const int32_t blocks = at >= any_end         ? (span_.width - at + 7) / 8
                                   : at + 8 <= any_begin ? (any_begin - at) / 8
                                                         : 1;
            Duplicate(tile[at], value, hidden, uint8_t(blocks), uint16_t(span_.pitch / 8), 1);
            at += 8 * blocks;
        }
    }

    Strip span_;
    int32_t begins_[kLines], ends_[kLines];
};
