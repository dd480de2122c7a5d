#pragma once

#include "cpu/halves.h"

using Words [[gnu::vector_size(kLanes * 4)]] = uint32_t;

// GCC would widen and narrow each half of a vector apart.
template <class Lanes> INLINE Vec load_bfloat16(const BFloat16* from, Lanes lanes) {
    const Halves bits = load_halves(from, lanes);
#if defined(AVX512_BUILTINS)
    return (Vec)((Words)__builtin_ia32_pmovzxwd512_mask(bits, Bits{}, -1) << 16);
#elif defined(AVX2_BUILTINS)
    return (Vec)((Words)__builtin_ia32_pmovzxwd256(bits) << 16);
#else
    return (Vec)(__builtin_convertvector(bits, Words) << 16);
#endif
}
template <class Lanes> INLINE void store_bfloat16(BFloat16* to, Vec x, Lanes lanes) {
    const Words rounded = x != x ? Words{} + 0x7FC0 : ((Words)x + 0x7FFF + ((Words)x >> 16 & 1)) >> 16;
#if defined(AVX512_BUILTINS)
    store_halves(to, __builtin_ia32_pmovdw512_mask((Bits)rounded, Halves{}, -1), lanes);
#else
    store_halves(to, __builtin_convertvector(rounded, Halves), lanes);
#endif
}

INLINE Vec load(const BFloat16* from, Whole) { return load_bfloat16(from, kWhole); }
INLINE Vec load(const BFloat16* from, int lanes) { return load_bfloat16(from, lanes); }
INLINE void store(BFloat16* to, Vec x, Whole) { store_bfloat16(to, x, kWhole); }
INLINE void store(BFloat16* to, Vec x, int lanes) { store_bfloat16(to, x, lanes); }
