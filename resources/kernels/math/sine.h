#pragma once

#include "math/absolute.h"
#include "math/lanes.h"

// A minimax polynomial, for |r| <= pi/2.
template <class T> INLINE T sine_near_zero(T r) {
    const T z = r * r;
    return r *
           (1.0f + z * (-0.166666562f + z * (0.00833301397f + z * (-1.98066124e-4f + z * 2.60010306e-6f))));
}

// Beyond this, three parts of pi are too few.
#if defined(__FP_FAST_FMAF)
constexpr float kFarAngle = 131072.0f;
#else
constexpr float kFarAngle = 8192.0f;
#endif

// Multiplies by just those bits of 1 / (2 pi) that decide the part of a turn, which has 64 bits here.
INLINE float far_sine(float x, float phase) {
    if (x - x != 0.0f) return x - x;
    const uint64_t inverse[] = {0, 0x28BE60DB9391054A, 0x7F09D5F47D4D3770, 0x36D8A5664F10E410,
                                0x7F9458EAF7AEF158};
    const uint64_t significand = (bits_of(x) & 0x7FFFFF) | 0x800000;
    const int32_t first = (bits_of(x) >> 23 & 0xFF) - 86, word = first / 64, shift = first % 64;
    const uint64_t upper = inverse[word] << shift | inverse[word + 1] >> 1 >> (63 - shift);
    const uint64_t lower = inverse[word + 1] << shift | inverse[word + 2] >> 1 >> (63 - shift);
    const uint64_t size = significand * upper + (significand * (lower >> 32) >> 32), quarter = uint64_t(1)
                                                                                               << 62;
    const uint64_t turn = (x < 0.0f ? 0 - size : size) + (phase != 0.0f ? quarter : 0);
    const float result = sine_near_zero(float(int64_t(turn * 2)) * 1.70306079e-19f);
    return (turn + quarter) >> 63 != 0 ? -result : result;
}

RARE Vec with_far_sines(Vec sines, Vec x, float phase) {
    for (int lane = 0; lane < kLanes; ++lane) {
        if (lane_of(absolute(x), lane) > kFarAngle) set_lane(sines, lane, far_sine(lane_of(x, lane), phase));
    }
    return sines;
}

// sin(x + phase * pi), after taking out multiples of pi.
INLINE Vec shifted_sine(Vec x, float phase) {
    const Vec shifted = (x * 0.318309886f + phase) + 12582912.0f;  // its lowest bit says which half turn
    const Vec turns = (shifted - 12582912.0f) - phase;
    const Vec r = ((x - turns * 3.140625f) - turns * 9.67502594e-4f) - turns * 1.50995799e-7f;
    const Vec sines = from_bits(bits_of(sine_near_zero(r)) ^ (bits_of(shifted) << 31));
    return any_lane(absolute(x) > kFarAngle) ? with_far_sines(sines, x, phase) : sines;
}
INLINE Vec sine(Vec x) { return shifted_sine(x, 0.0f); }
INLINE Vec cosine(Vec x) { return shifted_sine(x, 0.5f); }
