#pragma once

#include "cuda/lanes.h"
#include "cuda/row_team.h"
#include "math/running.h"

// A running reduction along a row, which a RowTeam takes a stretch at a time.
template <class How, class Team, int Threads> struct Scan {
    Running<How> carry;

    // Given each member's value, combines all that come before this member's, in earlier stretches too.
    __device__ float before(float value) {
        const int place = threadIdx.x % Team::kInWarp;
#pragma unroll
        for (int distance = 1; distance < Team::kInWarp; distance *= 2) {
            const float earlier = __shfl_up_sync(0xFFFFFFFF, value, distance, Team::kInWarp);
            if (place >= distance) value = How::combine(earlier, value);
        }
        const float in_warp = __shfl_up_sync(0xFFFFFFFF, value, 1, Team::kInWarp);
        float result = result_of(carry);
        if constexpr (Team::kWarps == 1) {
            take(carry, __shfl_sync(0xFFFFFFFF, value, Team::kInWarp - 1, Team::kInWarp));
        } else {
            __shared__ float of_warp[Threads / 32];
            if (place == 31) of_warp[threadIdx.x / 32] = value;
            __syncthreads();
            for (int warp = 0; warp < Team::kWarps; ++warp) {
                if (warp == Team::member() / 32) result = result_of(carry);
                take(carry, of_warp[threadIdx.x / Team::kSize * Team::kWarps + warp]);
            }
            __syncthreads();
        }
        return place == 0 ? result : How::combine(result, in_warp);
    }

    __device__ float next(float term) { return How::combine(before(term), term); }

    template <int Width> __device__ Lanes<Width> next(Lanes<Width> terms) {
#pragma unroll
        for (int lane = 1; lane < Width; ++lane) terms[lane] = How::combine(terms[lane - 1], terms[lane]);
        const float earlier = before(terms[Width - 1]);
#pragma unroll
        for (int lane = 0; lane < Width; ++lane) terms[lane] = How::combine(earlier, terms[lane]);
        return terms;
    }
};
