#pragma once

#include "cuda/held.h"
#include "cuda/machine/warps.h"

// 16 lines by 16 terms of an operand, in a warp's registers. Tensor cores see only 11 bits of a float, so it
// is cut in two. Three products of the halves are then about as exact as one in float32.
template <class T> struct Fragment {
    static constexpr bool kIsCut = sizeof(T) == 4;
    static constexpr int kSteps = kIsCut ? 2 : 1;

    unsigned high[kSteps][4];
    unsigned low[kSteps][4];

    __device__ __forceinline__ void cut(int step, int word, float value) {
        high[step][word] = __float_as_uint(value) & 0xFFFFE000;
        low[step][word] = __float_as_uint(value - __uint_as_float(high[step][word]));
    }

    // To meet a fragment that is made `from_sums`, floats must be taken InPairs.
    template <bool IsRight, bool InPairs = false, class Tile>
    INLINE Fragment from_tile(Tile& tile, int line, int term) {
        constexpr int kHalfStep = 16 / sizeof(T);
        const auto line_of = [&](int word) { return line + (IsRight ? word / 2 : word % 2) * 8; };
        const auto is_later = [&](int word) { return IsRight ? word % 2 : word / 2; };
        const int lane = threadIdx.x % 32;
        Fragment fragment;
#pragma unroll
        for (int step = 0; step < kSteps; ++step, term += 2 * kHalfStep) {
            constexpr bool kIsWhole = !kIsCut || (Tile::kAlongDepth && !InPairs);
            if constexpr (kIsWhole) {
                load_matrices<!Tile::kAlongDepth>(
                    fragment.high[step],
                    tile.at(line_of(lane / 8) + (Tile::kAlongDepth ? lane % 8 : 0),
                            term + is_later(lane / 8) * kHalfStep + (Tile::kAlongDepth ? 0 : lane % 8)));
            }
            if constexpr (kIsCut) {
#pragma unroll
                for (int word = 0; word < 4; ++word) {
                    const int own = InPairs ? lane % 4 * 2 + is_later(word) : lane % 4 + is_later(word) * 4;
                    fragment.cut(step, word,
                                 kIsWhole ? __uint_as_float(fragment.high[step][word])
                                          : *tile.at(line_of(word) + lane / 4, term + own));
                }
            }
        }
        return fragment;
    }

    // A left operand, from eight of the sums that each thread holds.
    INLINE Fragment from_sums(const float* sums) {
        Fragment fragment;
#pragma unroll
        for (int word = 0; word < 4; ++word) {
            if constexpr (kIsCut) {
                fragment.cut(0, word, sums[word % 2 * 2 + word / 2]);
                fragment.cut(1, word, sums[word % 2 * 2 + word / 2 + 4]);
            } else {
                fragment.high[0][word] = rounded_pair<T>(sums[2 * word], sums[2 * word + 1]);
            }
        }
        return fragment;
    }
};

// A warp's 16 x Columns sums.
template <class T, int Columns> struct Strip {
    float sums[Columns / 2] = {};
    float slight[Fragment<T>::kIsCut ? Columns / 2 : 1] = {};  // the products with a low half

    __device__ __forceinline__ void add(int column, const Fragment<T>& left, const Fragment<T>& right) {
#pragma unroll
        for (int side = 0; side < 2; ++side) {
            const int at = column / 2 + side * 4;
            if constexpr (Fragment<T>::kIsCut) {
                float fresh[4] = {};  // tensor cores round towards zero, so a long sum of theirs would drift
#pragma unroll
                for (int step = 0; step < 2; ++step) {
                    warp_multiply<T>(slight + at, left.low[step], right.high[step] + 2 * side);
                    warp_multiply<T>(fresh, left.high[step], right.high[step] + 2 * side);
                    warp_multiply<T>(slight + at, left.high[step], right.low[step] + 2 * side);
                }
#pragma unroll
                for (int i = 0; i < 4; ++i) sums[at + i] += fresh[i];
            } else {
                warp_multiply<T>(sums + at, left.high[0], right.high[0] + 2 * side);
            }
        }
    }

    // An infinite operand has a low half that is NaN.
    __device__ __forceinline__ float operator[](int at) const {
        if constexpr (Fragment<T>::kIsCut)
            return fabsf(sums[at]) < __builtin_inff() ? sums[at] + slight[at] : sums[at];
        else
            return sums[at];
    }
};
