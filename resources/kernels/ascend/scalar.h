#pragma once

#include "kernel_operator.h"

using namespace AscendC;

// The device has no maths library, so its scalar functions are written out, over these few words.
#define INLINE __aicore__ static inline
constexpr int kLanes = 1;
using Vec = float;
using Bits = int32_t;
union FloatBits {
    float value;
    int32_t bits;
};

INLINE Vec splat(float value) { return value; }
INLINE Bits bits_of(Vec x) { return FloatBits{.value = x}.bits; }
INLINE Vec from_bits(Bits x) { return FloatBits{.bits = x}.value; }
INLINE Vec to_float(Bits x) { return static_cast<float>(x); }
INLINE float lane_of(Vec x, int) { return x; }
INLINE Vec square_root(Vec x) { return sqrt(x); }
INLINE int32_t least(int64_t a, int64_t b) { return static_cast<int32_t>(a < b ? a : b); }

// On the host: how many blocks to launch.
static inline uint32_t blocks_for(int64_t cores, int64_t tiles) {
    return uint32_t(tiles < cores ? tiles : cores);
}
