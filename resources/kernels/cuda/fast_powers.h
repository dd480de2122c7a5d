#pragma once

// Straight from the special function units, at the price of the last few bits.
INLINE float fast_exponential(float x) {
    return __expf(x);
}
INLINE float fast_logarithm(float x) { return __logf(x); }
