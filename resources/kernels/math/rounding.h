#pragma once

#include "math/absolute.h"

// From 2^23 up every float is whole, so adding that much and taking it away rounds.
INLINE Vec round_to_even(Vec x) {
    const Vec size = absolute(x);
    return size < 8388608.0f ? with_sign_of((size + 8388608.0f) - 8388608.0f, x) : x;
}
INLINE Vec round_down(Vec x) {
    const Vec nearest = round_to_even(x);
    return nearest > x ? nearest - 1.0f : nearest;
}
INLINE Vec truncated(Vec x) { return with_sign_of(round_down(absolute(x)), x); }
