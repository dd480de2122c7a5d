#pragma once

#include "ascend/scalar.h"

// How a matrix gets from global memory through L1 to L0. Both hold fractals of 16 lines by 32 bytes.

INLINE constexpr int32_t pieces_of(int32_t length, int32_t piece) {
    return (length + piece - 1) / piece;
}
INLINE constexpr int32_t padded_to(int32_t length, int32_t unit) {
    return pieces_of(length, unit) * unit;
}

// One operand of a product. Its side is the product's rows or columns, and its lines lie `pitch` apart.
template <class T, bool kAlongDepth> struct Operand {
    static constexpr bool kIsAlongDepth = kAlongDepth;
    GlobalTensor<T> data;
    int64_t pitch;

    __aicore__ inline Operand from(int64_t side, int64_t depth) const {
        return Operand{data[kAlongDepth ? side * pitch + depth : depth * pitch + side], pitch};
    }
    __aicore__ inline GlobalTensor<T> line(int64_t number) const { return data[number * pitch]; }

    // How many lines from that one on lie evenly apart.
    __aicore__ inline int64_t lines_with(int64_t) const { return 65535; }
};
template <class T> INLINE Operand<T, true> along_depth(const GlobalTensor<T>& data, int64_t pitch) {
    return Operand<T, true>{data, pitch};
}
template <class T> INLINE Operand<T, false> across_depth(const GlobalTensor<T>& data, int64_t pitch) {
    return Operand<T, false>{data, pitch};
}

// A part of an operand in L1, as panels that are 32 bytes wide and `lines` long.
template <class T, bool kAlongDepth> struct Slab {
    static constexpr int32_t kAcross = 32 / sizeof(T), kFractal = 16 * kAcross;
    LocalTensor<T> panels;
    int32_t lines;

    // Bytes are turned in squares of 32.
    __aicore__ inline Slab(const LocalTensor<T>& place, int32_t side, int32_t depth)
        : panels(place),
          lines(kAlongDepth ? padded_to(side, 16) : padded_to(depth, sizeof(T) == 1 ? 32 : 16)) {}

    template <class From> __aicore__ inline void fill(const From& from, int32_t side, int32_t depth) const {
        const int32_t count = kAlongDepth ? side : depth, length = kAlongDepth ? depth : side;
        for (int32_t line = 0; line < count;) {
            const int32_t at_once = from.pitch > 65535 ? 1 : least(count - line, from.lines_with(line));
            DataCopy(panels[line * kAcross], from.line(line),
                     Nd2NzParams(1, at_once, length, 0, at_once > 1 ? from.pitch : length, lines, 1, 0));
            line += at_once;
        }
    }

    // L0A wants the fractals of a row one after another, and L0B those of one depth.
    template <bool kIsLeft>
    __aicore__ inline void load(const LocalTensor<T>& to, int32_t first, int32_t side, int32_t start,
                                int32_t depth) const {
        const LocalTensor<T> from =
            panels[kAlongDepth ? start * lines + first * kAcross : first * lines + start * kAcross];
        const int32_t wide = pieces_of(side, 16), deep = pieces_of(depth, kAcross);
        if constexpr (kAlongDepth || sizeof(T) == 2) {
            const Run sideways{wide, kAlongDepth ? 1 : lines / 16, kIsLeft ? deep : 1};
            const Run down{deep, kAlongDepth ? lines / 16 : 1, kIsLeft ? 1 : wide};
            const Run outer = wide < deep ? sideways : down, inner = wide < deep ? down : sideways;
            for (int32_t i = 0; i < outer.count; ++i)
                LoadData(to[i * outer.to * kFractal], from[i * outer.from * kFractal],
                         LoadData2DParams(0, inner.count, inner.from, 0, inner.to - 1, !kAlongDepth, 0));
        } else if constexpr (sizeof(T) == 4) {
            LoadData3DParamsV2<T> turn;
            turn.l1H = 1, turn.l1W = lines, turn.enTranspose = true;
            turn.mStartPt = start, turn.mExtension = padded_to(depth, 16);
            turn.channelSize = turn.kExtension = padded_to(side, 8);
            LoadData(to, panels[first * lines], turn);
        } else if constexpr (kIsLeft) {
            for (int32_t i = 0; i < wide; i += 2)
                LoadDataWithTranspose(to[i * deep * kFractal], from[i * 16 * lines],
                                      LoadData2dTransposeParams(0, deep, 1, 0, deep - 1));
        } else {
            for (int32_t i = 0; i < deep; ++i)
                LoadDataWithTranspose(to[i * wide * kFractal], from[2 * i * kFractal],
                                      LoadData2dTransposeParams(0, pieces_of(wide, 2), lines / 32, 1, 0));
        }
    }

private:
    struct Run {  // of fractals, with the distances between them
        int32_t count, from, to;
    };
};
