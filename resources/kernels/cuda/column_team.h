#pragma once

#include "cuda/lanes.h"
#include "math/reductions.h"

// Size threads, in a block of Threads, which share a result. A warp's threads belong to neighbouring results,
// so that its accesses coalesce. All must take part in each call.
template <int Size, int Threads> struct ColumnTeam {
    static constexpr int kSize = Size;
    static constexpr int kTeams = Threads / Size;

    INLINE Index row() { return Index(blockIdx.x) * kTeams + threadIdx.x % kTeams; }
    INLINE int member() { return threadIdx.x / kTeams; }
    INLINE void wait() { __syncthreads(); }

    // Combines the members' values, and gives each the result.
    template <class How> INLINE float reduce(float value) {
        __shared__ float parts[Size][kTeams];
        parts[member()][threadIdx.x % kTeams] = value;
        __syncthreads();
        value = How::kIdentity;
        for (int other = 0; other < Size; ++other)
            value = How::combine(value, parts[other][threadIdx.x % kTeams]);
        __syncthreads();
        return value;
    }

    template <class How, int Width> INLINE Lanes<Width> reduce(Lanes<Width> values) {
#pragma unroll
        for (int lane = 0; lane < Width; ++lane) values[lane] = reduce<How>(values[lane]);
        return values;
    }
};
