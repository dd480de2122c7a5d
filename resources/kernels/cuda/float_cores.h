#pragma once

#include "cuda/product.h"

// A Rows x Columns tile of sums in float32. A thread holds 4 x 4 of them in registers, and does so in both
// halves of an edge of 128, so that a warp's reads of shared memory are contiguous.
template <int Rows, int Columns> struct FloatCores {
    static constexpr int kRows = Rows, kColumns = Columns, kDepth = 16;
    static constexpr int kRowParts = Rows > 64 ? 2 : 1;
    static constexpr int kColumnParts = Columns > 64 ? 2 : 1;
    static constexpr int kAcross = Columns / kColumnParts / 4;
    static constexpr int kThreads = Rows / kRowParts / 4 * kAcross;

    template <int Lines, bool> using TileOf = Tile<float, Lines, kDepth, false, 4>;

    Lanes<4> sums[kRowParts * 4][kColumnParts] = {};

    INLINE int row_of(int part) { return part * (Rows / kRowParts) + threadIdx.x / kAcross * 4; }
    INLINE int column_of(int part) {
        return part * (Columns / kColumnParts) + threadIdx.x % kAcross * 4;
    }

    template <class Left, class Right> __device__ __forceinline__ void accumulate(Left& left, Right& right) {
#pragma unroll
        for (int term = 0; term < kDepth; ++term) {
            Lanes<4> a[kRowParts], b[kColumnParts];
#pragma unroll
            for (int part = 0; part < kRowParts; ++part) a[part] = load<4>(left.at(row_of(part), term));
#pragma unroll
            for (int part = 0; part < kColumnParts; ++part)
                b[part] = load<4>(right.at(column_of(part), term));
#pragma unroll
            for (int i = 0; i < kRowParts * 4; ++i) {
#pragma unroll
                for (int j = 0; j < kColumnParts * 4; ++j)
                    sums[i][j / 4][j % 4] += a[i / 4][i % 4] * b[j / 4][j % 4];
            }
        }
    }

    template <class Patch> __device__ __forceinline__ void put(Patch& patch) const {
#pragma unroll
        for (int i = 0; i < kRowParts * 4; ++i) {
#pragma unroll
            for (int part = 0; part < kColumnParts; ++part)
                store(&patch[row_of(i / 4) + i % 4][column_of(part)], sums[i][part]);
        }
    }
};
