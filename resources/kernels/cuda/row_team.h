#pragma once

#include "math/reductions.h"

// Size neighbouring threads, in a block of Threads, which share a row. All must take part in each call.
template <int Size, int Threads> struct RowTeam {
    static constexpr int kSize = Size;
    static constexpr int kInWarp = Size < 32 ? Size : 32;
    static constexpr int kWarps = Size / kInWarp;

    INLINE Index row() { return Index(blockIdx.x) * (Threads / Size) + threadIdx.x / Size; }
    INLINE int member() { return threadIdx.x % Size; }
    INLINE void wait() { Size <= 32 ? __syncwarp() : __syncthreads(); }

    // Combines the members' values, and gives each the result.
    template <class How> INLINE float reduce(float value) {
#pragma unroll
        for (int distance = kInWarp / 2; distance > 0; distance /= 2)
            value = How::combine(value, __shfl_xor_sync(0xFFFFFFFF, value, distance));
        if constexpr (kWarps > 1) {
            __shared__ float of_warp[Threads / 32];
            if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
            __syncthreads();
            value = of_warp[threadIdx.x / Size * kWarps + threadIdx.x % kWarps];
            __syncthreads();
            value = RowTeam<kWarps, Threads>::template reduce<How>(value);
        }
        return value;
    }
};
