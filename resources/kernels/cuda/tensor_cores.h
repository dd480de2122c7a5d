#pragma once

#include <mma.h>

#include "cuda/product.h"

namespace wmma = nvcuda::wmma;

// A Rows x Columns tile of float32 sums of 16-bit products. Each warp holds a patch of 16 x 16 fragments.
template <int Rows, int Columns, class Half> struct TensorCores {
    static constexpr int kDepth = 32;
    static constexpr int kWarpsAcross = Columns > 64 ? 4 : 2;
    static constexpr int kThreads = 2 * kWarpsAcross * 32;
    static constexpr int kDown = Rows / 2 / 16;
    static constexpr int kAcross = Columns / kWarpsAcross / 16;

    // It lies as the operand does, and the fragments' layout makes up for that.
    template <int Lines, bool AlongDepth> struct alignas(32) Tile {
        using AsLeft = std::conditional_t<AlongDepth, wmma::row_major, wmma::col_major>;
        using AsRight = std::conditional_t<AlongDepth, wmma::col_major, wmma::row_major>;
        static constexpr int kPitch = (AlongDepth ? kDepth : Lines) + 8;  // padded against bank conflicts

        Half values[(AlongDepth ? Lines : kDepth) * kPitch];

        __device__ Half* at(int line, int term) {
            return values + (AlongDepth ? line * kPitch + term : term * kPitch + line);
        }
        template <class Piece> __device__ void put(int line, int term, const Piece& piece) {
            store(at(line, term), piece);
        }
    };

    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kDown][kAcross];

    __device__ TensorCores() {
#pragma unroll
        for (int i = 0; i < kDown * kAcross; ++i) wmma::fill_fragment(sums[i / kAcross][i % kAcross], 0.0f);
    }

    INLINE int row_of(int i) { return (threadIdx.x / 32 / kWarpsAcross * kDown + i) * 16; }
    INLINE int column_of(int j) { return (threadIdx.x / 32 % kWarpsAcross * kAcross + j) * 16; }

    template <class Left, class Right> __device__ __forceinline__ void accumulate(Left& left, Right& right) {
#pragma unroll
        for (int term = 0; term < kDepth; term += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, Half, typename Left::AsLeft> a;
            wmma::fragment<wmma::matrix_b, 16, 16, 16, Half, typename Right::AsRight> b[kAcross];
#pragma unroll
            for (int j = 0; j < kAcross; ++j)
                wmma::load_matrix_sync(b[j], right.at(column_of(j), term), Right::kPitch);
#pragma unroll
            for (int i = 0; i < kDown; ++i) {
                wmma::load_matrix_sync(a, left.at(row_of(i), term), Left::kPitch);
#pragma unroll
                for (int j = 0; j < kAcross; ++j) wmma::mma_sync(sums[i][j], a, b[j], sums[i][j]);
            }
        }
    }

    // Which thread holds which sum is not specified, so each fragment passes through shared memory.
    template <class Visit> __device__ __forceinline__ void each_four(Visit visit) const {
        __shared__ __align__(32) float of_warp[kThreads / 32][16][16];
        auto& patch = of_warp[threadIdx.x / 32];
#pragma unroll
        for (int fragment = 0; fragment < kDown * kAcross; ++fragment) {
            const int i = fragment / kAcross, j = fragment % kAcross;
            wmma::store_matrix_sync(&patch[0][0], sums[i][j], 16, wmma::mem_row_major);
            __syncwarp();
            const int column = threadIdx.x % 4 * 4;
            for (int row = threadIdx.x % 32 / 4; row < 16; row += 8)
                visit(row_of(i) + row, column_of(j) + column, load<4>(&patch[row][column]));
            __syncwarp();
        }
    }
};
