#pragma once

#include "ascend/tiles.h"

// What Gather needs to take one element from every `bytes`.
INLINE void fill_offsets(const Tile& table, int32_t bytes) {
    const LocalTensor<int32_t> offsets = table.ReinterpretCast<int32_t>();
    CreateVecIndex(offsets, 0, offsets.GetSize());
    Muls(offsets, offsets, bytes, int32_t(offsets.GetSize()));
}

// The lines that hold every element of `span`, where those lie `step` apart.
INLINE Span spaced(Span span, int32_t step) {
    return Span{span.lines, (span.width - 1) * step + 1, span.pitch * step};
}

template <class T>
INLINE void pick(const LocalTensor<T>& to, const LocalTensor<T>& from, const Tile& table, Span span) {
    Gather(to, from, table.ReinterpretCast<uint32_t>(), 0, span.count());
}

// The same, with each line backwards.
template <class T>
INLINE void pick_backwards(const LocalTensor<T>& to, const LocalTensor<T>& from, const Tile& table,
                                 int32_t bytes, const Tile& work, Span span) {
    const LocalTensor<int32_t> offsets = work.ReinterpretCast<int32_t>();
    Muls(offsets, table.ReinterpretCast<int32_t>(), -1, span.width);
    Adds(offsets, offsets, (span.width - 1) * bytes, span.width);
    for (int32_t line = 0; line < span.lines; ++line)
        Gather(to[line * span.pitch], from, work.ReinterpretCast<uint32_t>(), line * span.pitch * bytes,
               span.width);
}
