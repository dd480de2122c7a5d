#pragma once

#include "ascend/combine.h"

struct Folded {  // one repeat for each line, into which all of its repeats go
    static constexpr uint8_t kBlock = 1, kRepeat = 0;
    INLINE int32_t line(Span) { return 8; }
};

// Reduces each line to one number. A whole reduction takes seven times as long as other calls, so it comes
// last.
template <By kBy> INLINE void reduce_along(const Tile& column, Tile tile, Tile work, Span span) {
    while (span.width > 64 && span.width % 64 == 0 && (span.width == span.pitch || span.lines == 1)) {
        const int32_t repeats = span.count() / 64;
        if constexpr (kBy == By::Add) BlockReduceSum(work, tile, repeats, 64, 1, 1, 8);
        if constexpr (kBy == By::Max) BlockReduceMax(work, tile, repeats, 64, 1, 1, 8);
        if constexpr (kBy == By::Min) BlockReduceMin(work, tile, repeats, 64, 1, 1, 8);
        tile = work;
        work = work[repeats * 8];
        span.pitch = span.width /= 8;
    }
    if (span.width > 64) {
        Duplicate(work,
                  kBy == By::Add   ? 0.0f
                  : kBy == By::Max ? -__builtin_inff()
                                   : __builtin_inff(),
                  span.lines * 64);
        broadcast<kBy, Whole, Folded, Folded>(work, tile, work, span);
        tile = work;
        span.pitch = span.width = 64;
    }
    constexpr ReduceOrder kValue = ReduceOrder::ORDER_ONLY_VALUE;
    if constexpr (kBy == By::Add) WholeReduceSum(column, tile, span.width, span.lines, 1, 1, span.pitch / 8);
    if constexpr (kBy == By::Max)
        WholeReduceMax(column, tile, span.width, span.lines, 1, 1, span.pitch / 8, kValue);
    if constexpr (kBy == By::Min)
        WholeReduceMin(column, tile, span.width, span.lines, 1, 1, span.pitch / 8, kValue);
}
