#pragma once

#include "math/absolute.h"

// The nearest number that the narrower type holds, with ties to even.
INLINE Vec round_to_bfloat16(Vec x) {
    const Bits bits = bits_of(x == x ? x : splat(0.0f));
    return x == x ? from_bits((bits + 0x7FFF + (bits >> 16 & 1)) & ~0xFFFF) : x;
}
INLINE Vec round_to_float16(Vec x) {
    const Vec size = absolute(x);
    const Vec power = from_bits(bits_of(size) & 0x7F800000);
    const Vec shift =
        power > 6.10351562e-5f ? power * 8192.0f : splat(0.5f);  // its last place is the result's
    return with_sign_of(size >= 65520.0f ? splat(__builtin_inff()) : (size + shift) - shift, x);
}
