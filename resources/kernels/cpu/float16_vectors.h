#pragma once

#include "cpu/halves.h"

#if defined(AVX512_BUILTINS) || (defined(AVX2_BUILTINS) && defined(__F16C__))
#if defined(AVX512_BUILTINS)
INLINE Vec from_float16(Halves bits) { return __builtin_ia32_vcvtph2ps512_mask(bits, Vec{}, -1, 4); }
INLINE Halves to_float16(Vec x) { return __builtin_ia32_vcvtps2ph512_mask(x, 0, Halves{}, -1); }
#else
INLINE Vec from_float16(Halves bits) { return __builtin_ia32_vcvtph2ps256(bits); }
INLINE Halves to_float16(Vec x) { return __builtin_ia32_vcvtps2ph256(x, 0); }
#endif

INLINE Vec load(const Float16* from, Whole) { return from_float16(load_halves(from, kWhole)); }
INLINE Vec load(const Float16* from, int lanes) { return from_float16(load_halves(from, lanes)); }
INLINE void store(Float16* to, Vec x, Whole) { store_halves(to, to_float16(x), kWhole); }
INLINE void store(Float16* to, Vec x, int lanes) { store_halves(to, to_float16(x), lanes); }
#endif
