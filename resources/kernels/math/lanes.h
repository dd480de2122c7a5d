#pragma once

// For the few numbers that need a slower way, one lane at a time.
#undef RARE
#if defined(VECTORS)
#define RARE [[gnu::noinline, gnu::cold]] static
INLINE int32_t bits_of(float x) { return __builtin_bit_cast(int32_t, x); }
INLINE float from_bits(int32_t x) { return __builtin_bit_cast(float, x); }
INLINE void set_lane(Vec& x, int lane, float value) { x[lane] = value; }
INLINE bool any_lane(Bits holds) {
#if defined(__AVX512F__) && !defined(VECTOR_LANES) && !defined(__clang__)
    return __builtin_ia32_ptestmd512(holds, holds, 0xFFFF) != 0;
#elif defined(__AVX__) && !defined(__AVX512F__) && !defined(VECTOR_LANES)
    return __builtin_ia32_movmskps256((Vec)holds) != 0;
#else
    int32_t any = 0;
    for (int lane = 0; lane < kLanes; ++lane) any |= holds[lane];
    return any != 0;
#endif
}
#else
#define RARE INLINE
INLINE void set_lane(Vec& x, int, float value) { x = value; }
INLINE bool any_lane(bool holds) { return holds; }
#endif
