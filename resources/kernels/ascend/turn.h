#pragma once

#include "ascend/tiles.h"

// Transposes the `span` of `from`, 16 lines by 8 elements at a time. The lines of `to` lie `pitch` apart.
INLINE void turn(const Tile& to, int32_t pitch, const Tile& from, Span span) {
    const uint64_t to_address = (uint64_t)to.GetPhyAddr(), from_address = (uint64_t)from.GetPhyAddr();
    const int32_t repeats = (span.width + 7) / 8;
    const bool strides = repeats > 1;  // a single repeat would be moved by them too
    const TransDataTo5HDParams walk(false, false, repeats, strides ? pitch : 0, strides ? 1 : 0);
    for (int32_t line = 0; line < span.lines; line += 16) {
        uint64_t results[16], sources[16];
        for (int32_t i = 0; i < 16; ++i) {
            sources[i] = from_address + (line + i) * span.pitch * sizeof(float);
            results[i] = to_address + (i / 2 * pitch + line + i % 2 * 8) * sizeof(float);
        }
        TransDataTo5HD<float>(results, sources, walk);
    }
}
