#pragma once

// n ln(2) + ln(m) for m near one, by the series in s = (m - 1) / (m + 1).
template <class V> INLINE V logarithm_of_parts(V n, V m) {
    const V s = (m - 1.0f) / (m + 1.0f);
    const V z = s * s;
    return n * 0.693147181f +
           s * (2.0f + z * (0.666666667f + z * (0.4f + z * (0.285714286f + z * 0.222222222f))));
}

template <class V> INLINE V logarithm(V x) {
#if defined(AVX512_BUILTINS)
    if constexpr (sizeof x == 64) {  // these two instructions see to zero, infinity and negative numbers
        const V m = __builtin_ia32_getmantps512_mask(x, 0b1111, V{}, -1, 4);
        const V n = __builtin_ia32_getexpps512_mask(x, V{}, -1, 4);
        return logarithm_of_parts(m < 1.0f ? n + 1.0f : n, m);
    }
#endif
    const Vec normal = x < 1.17549435e-38f ? x * 8388608.0f : x;
    const Bits exponent = ((bits_of(normal) & 0x7FFFFFFF) - 0x3F3504F3) >> 23;
    const Vec m = from_bits((bits_of(normal) & 0x7FFFFFFF) - (exponent << 23));
    const Vec n = x < 1.17549435e-38f ? to_float(exponent) - 23.0f : to_float(exponent);
    const Vec outside = x == 0.0f ? splat(-__builtin_inff()) : splat(__builtin_nanf(""));
    return x > 0.0f ? (x < __builtin_inff() ? logarithm_of_parts(n, m) : x) : outside;
}
