#pragma once

// A vector of 16-bit elements, as they lie in memory.
using Halves [[gnu::vector_size(kLanes * 2)]] = short;
using AnyShort [[gnu::may_alias]] = short;

INLINE Halves load_halves(const void* from, Whole) {
    Halves bits;
    __builtin_memcpy(&bits, from, sizeof bits);
    return bits;
}
INLINE void store_halves(void* to, Halves bits, Whole) { __builtin_memcpy(to, &bits, sizeof bits); }

#if defined(AVX512_BUILTINS)
INLINE Halves load_halves(const void* from, int lanes) {
    return __builtin_ia32_loaddquhi256_mask(static_cast<const short*>(from), Halves{}, (1 << lanes) - 1);
}
INLINE void store_halves(void* to, Halves bits, int lanes) {
    __builtin_ia32_storedquhi256_mask(static_cast<short*>(to), bits, (1 << lanes) - 1);
}
#else
INLINE Halves load_halves(const void* from, int lanes) {
    Halves bits{};
    for (int i = 0; i < lanes; ++i) bits[i] = static_cast<const AnyShort*>(from)[i];
    return bits;
}
INLINE void store_halves(void* to, Halves bits, int lanes) {
    for (int i = 0; i < lanes; ++i) static_cast<AnyShort*>(to)[i] = bits[i];
}
#endif
