#pragma once

using Halves [[gnu::vector_size(kLanes * 2), gnu::aligned(2)]] = uint16_t;
using Words [[gnu::vector_size(kLanes * 4)]] = uint32_t;

INLINE Vec load(const BFloat16* from, Whole) {
    const Halves bits = *reinterpret_cast<const Halves*>(from);
#if defined(__AVX2__) && !defined(__AVX512F__) && !defined(VECTOR_LANES) && !defined(__clang__)
    using Shorts [[gnu::vector_size(16)]] = short;  // GCC would widen each half of the vector apart
    return (Vec)(__builtin_ia32_pmovzxwd256((Shorts)bits) << 16);
#else
    return (Vec)(__builtin_convertvector(bits, Words) << 16);
#endif
}
INLINE void store(BFloat16* to, Vec x, Whole) {
    const Words rounded = ((Words)x + 0x7FFF + ((Words)x >> 16 & 1)) >> 16;
    *reinterpret_cast<Halves*>(to) = __builtin_convertvector(x != x ? Words{} + 0x7FC0 : rounded, Halves);
}
