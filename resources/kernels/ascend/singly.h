#pragma once

#include "ascend/tiles.h"

// Elements that lie `step` apart in global memory are copied singly, each to or from a 32-byte block of its
// own.
template <class T>
INLINE void copy_singly_in(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t start,
                                 int64_t stride, int64_t step, Span span) {
    constexpr int32_t kBlock = 32 / sizeof(T);
    for (int32_t line = 0; line < span.lines; ++line)
        copy_in(to[line * span.pitch * kBlock], from, start + line * stride, step,
                Span{span.width, 1, kBlock});
}

template <class T>
INLINE void copy_singly_out(const GlobalTensor<T>& to, int64_t start, int64_t stride, int64_t step,
                                  const LocalTensor<T>& from, Span span) {
    constexpr int32_t kBlock = 32 / sizeof(T);
    for (int32_t line = 0; line < span.lines; ++line)
        copy_out(to, start + line * stride, step, from[line * span.pitch * kBlock],
                 Span{span.width, 1, kBlock});
}

template <class T>
INLINE void fill_blocks(const LocalTensor<T>& to, const LocalTensor<T>& from, int32_t count) {
    constexpr int32_t kMost = 248 * 8;
    for (int32_t first = 0; first < count; first += kMost)
        Brcb(to[first * 32 / sizeof(T)], from[first], uint8_t((least(kMost, count - first) + 7) / 8),
             BrcbRepeatParams(1, 8));
}
