#pragma once

#include "cuda/fragments.h"
#include "cuda/product.h"

// A Rows x Columns tile of float32 sums of products in T. Its warps stand Down by Across.
template <int Rows, int Columns, class T, int Down, int Across> struct TensorCores {
    static constexpr int kRows = Rows, kColumns = Columns, kDepth = 128 / sizeof(T);
    static constexpr int kThreads = Down * Across * 32;
    static constexpr int kOwnRows = Rows / Down, kOwnColumns = Columns / Across;

    template <int Lines, bool AlongDepth> using TileOf = Tile<T, Lines, kDepth, AlongDepth>;

    Strip<T, kOwnColumns> strips[kOwnRows / 16];

    INLINE int first_row() { return threadIdx.x / 32 / Across * kOwnRows; }
    INLINE int first_column() { return threadIdx.x / 32 % Across * kOwnColumns; }

    template <class Left, class Right> __device__ __forceinline__ void accumulate(Left& left, Right& right) {
#pragma unroll
        for (int term = 0; term < kDepth; term += 16) {
            Fragment<T> b[kOwnColumns / 16];
#pragma unroll
            for (int j = 0; j < kOwnColumns / 16; ++j)
                b[j] = Fragment<T>::template from_tile<true>(right, first_column() + j * 16, term);
#pragma unroll
            for (int i = 0; i < kOwnRows / 16; ++i) {
                const auto a = Fragment<T>::template from_tile<false>(left, first_row() + i * 16, term);
#pragma unroll
                for (int j = 0; j < kOwnColumns / 16; ++j) strips[i].add(j * 16, a, b[j]);
            }
        }
    }

    template <class Patch> __device__ __forceinline__ void put(Patch& patch) const {
#pragma unroll
        for (int i = 0; i < kOwnRows / 16; ++i) {
#pragma unroll
            for (int at = 0; at < kOwnColumns / 2; at += 2)
                store(
                    &patch[first_row() + i * 16 + held_row(held_half(at))][first_column() + held_column(at)],
                    Lanes<2>{{strips[i][at], strips[i][at + 1]}});
        }
    }
};
