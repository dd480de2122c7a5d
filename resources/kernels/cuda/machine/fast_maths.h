#pragma once

// Straight from the special function units, at the price of the last few bits.
INLINE float fast_exponential(float x) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * 1.44269504f));
    return power;
}
INLINE float fast_logarithm(float x) { return __logf(x); }
INLINE float fast_quotient(float a, float b) {
    float quotient;
    asm("div.full.f32 %0, %1, %2;" : "=f"(quotient) : "f"(a), "f"(b));
    return quotient;
}
