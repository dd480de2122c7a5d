#pragma once

#include "ascend/combine.h"

// Reduces the lines to one, by folding the tile in half again and again.
template <By kBy> INLINE void reduce_down(const Tile& line, Tile tile, const Tile& work, Span span) {
    for (int32_t lines = span.lines; lines > 1; lines -= lines / 2) {
        const int32_t half = lines / 2 * span.pitch;
        if (lines == span.lines && lines % 2 == 1) Muls(work[half], tile[half], 1.0f, span.width);
        combine<kBy>(work, tile, tile[lines * span.pitch - half], half);
        tile = work;
    }
    Muls(line, tile, 1.0f, span.width);
}
