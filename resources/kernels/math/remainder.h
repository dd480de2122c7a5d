#pragma once

#include "math/lanes.h"
#include "math/rounding.h"

// By long division of the significands, for a >= b >= 0.
INLINE float far_remainder(float a, float b) {
    if (a - a != 0.0f || b == 0.0f) return __builtin_nanf("");
    const int32_t high = bits_of(a) >> 23 > 0 ? bits_of(a) >> 23 : 1,
                  low = bits_of(b) >> 23 > 0 ? bits_of(b) >> 23 : 1;
    const int64_t divisor = bits_of(b) - ((low - 1) << 23);
    int64_t rest = (bits_of(a) - ((high - 1) << 23)) % divisor;
    for (int32_t places = high - low; places > 0; places -= 32)
        rest = (rest << (places < 32 ? places : 32)) % divisor;
    return float(rest) * 1.1920929e-7f * from_bits(low << 23);
}

RARE Vec with_far_remainders(Vec rest, Vec a, Vec b) {
    for (int lane = 0; lane < kLanes; ++lane) {
        if (lane_of(a, lane) > lane_of(b, lane) * 4096.0f)
            set_lane(rest, lane, far_remainder(lane_of(a, lane), lane_of(b, lane)));
    }
    return rest;
}

// Exact, as C's fmod is. A quotient of 12 bits times either half of the divisor's 24 needs no rounding.
INLINE Vec remainder_of(Vec dividend, Vec divisor) {
    const Vec a = absolute(dividend), b = absolute(divisor);
    const Vec count = round_down(a / b), upper = from_bits(bits_of(b) & ~0xFFF);
    Vec rest = (a - count * upper) - count * (b - upper);
    rest = a < b ? a : rest < 0.0f ? rest + b : rest;
    if (any_lane(a > b * 4096.0f)) rest = with_far_remainders(rest, a, b);
    return with_sign_of(rest, dividend);
}
