#pragma once

// Integers as PyTorch has them: they wrap, and nothing here is undefined. Where PyTorch raises an error, for
// a division by zero, the result is 0.
template <class T> INLINE T plus(T a, T b) { return T(uint64_t(a) + uint64_t(b)); }
template <class T> INLINE T minus(T a, T b) { return T(uint64_t(a) - uint64_t(b)); }
template <class T> INLINE T times(T a, T b) { return T(uint64_t(a) * uint64_t(b)); }
template <class T> INLINE T magnitude(T a) { return int64_t(a) < 0 ? minus(T(0), a) : a; }
template <class T> INLINE T quotient(T a, T b) {
    return b == 0 || int64_t(b) == -1 ? times(a, b) : T(a / b);
}
template <class T> INLINE T left_over(T a, T b) { return b == 0 || int64_t(b) == -1 ? T(0) : T(a % b); }

template <class T> INLINE T shifted_left(T a, T b) {
    return uint64_t(b) < 8 * sizeof(T) ? T(uint64_t(a) << b) : T(0);
}
template <class T> INLINE T shifted_right(T a, T b) {
    return T(int64_t(a) >> (uint64_t(b) < 63 ? b : 63));
}

template <class T> INLINE T whole_power(T base, T exponent) {
    if (int64_t(exponent) < 0 && magnitude(base) != 1) return 0;
    T result = 1;
    for (uint64_t bits = uint64_t(exponent); bits != 0; bits /= 2, base = times(base, base))
        result = bits % 2 == 1 ? times(result, base) : result;
    return result;
}

// What does not fit 32 or 64 bits becomes their least value, and a narrower type takes the low bits of that.
template <class T, class Real> INLINE T to_whole(Real x) {
    constexpr int64_t kLeast = sizeof(T) == 8 || T(-1) > 0 ? -0x7FFFFFFFFFFFFFFF - 1 : -0x7FFFFFFF - 1;
    constexpr Real kEnd = -Real(kLeast);
    return T(x > -kEnd && x < kEnd ? int64_t(x) : kLeast);
}
