#pragma once

using Tile = LocalTensor<float>;

// The part of a tile that is in use: `lines` of `width` elements, which start `pitch` apart.
struct Span {
    int32_t lines, width, pitch;

    __aicore__ inline int32_t count() const { return (lines - 1) * pitch + width; }
};

// The vector unit takes 256 bytes at a time.
INLINE int32_t whole_repeats(int32_t count) {
    return (count + 63) / 64 * 64;
}
INLINE Span one_line(int32_t width) { return Span{1, width, whole_repeats(width)}; }

INLINE void invert(const LocalTensor<uint8_t>& mask, int32_t count) {
    Not(mask.ReinterpretCast<uint16_t>(), mask.ReinterpretCast<uint16_t>(), whole_repeats(count) / 16);
}

template <class T>
INLINE LocalTensor<T> reserve(TPipe& pipe, TBuf<TPosition::VECCALC>& buffer, int32_t count) {
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

// Makes the next pipe wait until the last has filled `tensor`.
template <class Queue, class T> INLINE void hand_over(Queue& queue, const LocalTensor<T>& tensor) {
    queue.EnQue(tensor);
    queue.template DeQue<T>();
}

// One copy takes up to 4095 lines, with a gap that is not negative between them.
INLINE int32_t lines_at_once(int64_t gap) {
    return gap >= 0 && gap <= 0x7fffffff ? 4095 : 1;
}

template <class T> INLINE DataCopyExtParams copy_of(int32_t lines, int32_t width) {
    return DataCopyExtParams{uint16_t(lines), uint32_t(width * sizeof(T)), 0, 0, 0};
}

// In global memory the lines begin at `start`, and lie `stride` apart.
template <class T>
INLINE void copy_in(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t start,
                          int64_t stride, Span span) {
    if (stride == span.width && span.width == span.pitch) span = one_line(span.count());
    const int64_t gap = (stride - span.width) * int64_t(sizeof(T));
    for (int32_t line = 0; line < span.lines; line += lines_at_once(gap)) {
        DataCopyExtParams copy = copy_of<T>(least(lines_at_once(gap), span.lines - line), span.width);
        if (copy.blockCount > 1)
            copy.srcStride = gap, copy.dstStride = (span.pitch - span.width) * sizeof(T) / 32;
        DataCopyPad(to[line * span.pitch], from[start + line * stride], copy, DataCopyPadExtParams<T>());
    }
}

template <class T>
INLINE void copy_out(const GlobalTensor<T>& to, int64_t start, int64_t stride,
                           const LocalTensor<T>& from, Span span) {
    if (stride == span.width && span.width == span.pitch) span = one_line(span.count());
    const int64_t gap = (stride - span.width) * int64_t(sizeof(T));
    for (int32_t line = 0; line < span.lines; line += lines_at_once(gap)) {
        DataCopyExtParams copy = copy_of<T>(least(lines_at_once(gap), span.lines - line), span.width);
        if (copy.blockCount > 1)
            copy.dstStride = gap, copy.srcStride = (span.pitch - span.width) * sizeof(T) / 32;
        DataCopyPad(to[start + line * stride], from[line * span.pitch], copy);
    }
}
