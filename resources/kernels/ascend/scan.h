#pragma once

#include "ascend/combine.h"

// A running reduction down the lines, which goes on from `carried` and leaves its last line there. Each round
// doubles how far back a line has looked.
template <By kBy>
INLINE void scan_down(const Tile& to, const Tile& from, const Tile& carried, const Tile& work,
                            Span span) {
    const int32_t count = span.count();
    bool in_work = false;  // so that the last round ends in `to`
    for (int32_t back = span.pitch; back < count; back *= 2) in_work = !in_work;
    Muls(in_work ? work : to, from, 1.0f, count);
    combine<kBy>(in_work ? work : to, from, carried, span.width);
    for (int32_t back = span.pitch; back < count; back *= 2, in_work = !in_work) {
        const Tile source = in_work ? work : to, result = in_work ? to : work;
        Muls(result, source, 1.0f, back);
        combine<kBy>(result[back], source[back], source, count - back);
    }
    Muls(carried, to[count - span.width], 1.0f, span.width);
}
