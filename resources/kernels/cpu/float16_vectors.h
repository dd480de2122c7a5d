#pragma once

#if defined(__F16C__) && !defined(__AVX512F__) && !defined(VECTOR_LANES)
using EightHalves [[gnu::vector_size(16), gnu::aligned(2), gnu::may_alias]] = short;

INLINE Vec load(const Float16* from, Whole) {
    return __builtin_ia32_vcvtph2ps256(*reinterpret_cast<const EightHalves*>(from));
}
INLINE void store(Float16* to, Vec x, Whole) {
    *reinterpret_cast<EightHalves*>(to) = __builtin_ia32_vcvtps2ph256(x, 0);
}
#endif
