#pragma once

#include "cpu/product.h"

// Instructions that multiply several terms in each lane. Where the processor has none, a lane has one term.

INLINE Vec splat_lane(const void* terms) {
    int32_t bits;
    __builtin_memcpy(&bits, terms, sizeof bits);
    return from_bits(bits - Bits{});
}

#if defined(AVX512_BUILTINS) && defined(__AVX512BF16__)
constexpr int kBFloat16sInLane = 2;

template <> struct Dot<2> : Dot<1> {
#if __GNUC__ >= 13
    using Pairs [[gnu::vector_size(64)]] = __bf16;
#else
    using Pairs [[gnu::vector_size(64)]] = short;
#endif
    using Shorts [[gnu::vector_size(64)]] = short;
    using Lanes [[gnu::vector_size(64)]] = uint32_t;

    template <class Term> INLINE Vec joined(Term term) {
        return (Vec)((Lanes)term(0) >> 16 | (Lanes)term(1));
    }
    template <int64_t kStride, class T> INLINE Vec left_at(const T* left) {
        if constexpr (kStride == 1) return splat_lane(left);
        const Shorts low = static_cast<short>(left[0].bits) - Shorts{};
        return (Vec)__builtin_ia32_pbroadcastw512_gpr_mask(left[kStride].bits, low, 0xAAAAAAAA);
    }
    INLINE Vec add(Vec sums, Vec left, Vec right) {
        return __builtin_ia32_dpbf16ps_v16sf(sums, (Pairs)left, (Pairs)right);
    }
};
#else
constexpr int kBFloat16sInLane = 1;
#endif

#if (defined(AVX512_BUILTINS) && defined(__AVX512VNNI__)) || (defined(AVX2_BUILTINS) && defined(__AVXVNNI__))
constexpr int kBytesInLane = 4;

// One operand must be unsigned. So the panels hold 128 more, and a row's sums start that much lower.
template <> struct Dot<4> {
    INLINE Vec as_packed(Vec right) {
        return from_bits(bits_of(right) ^ static_cast<int32_t>(0x80808080));
    }
    template <class Term> INLINE Vec joined(Term term) {
        Bits lanes{};
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) lanes |= (__builtin_convertvector(term(i), Bits) & 0xFF) << 8 * i;
        return from_bits(lanes);
    }
    template <int64_t> INLINE Vec left_at(const int8_t* left) { return splat_lane(left); }
    INLINE Bits add(Bits sums, Vec left, Vec right) {
#if defined(AVX512_BUILTINS)
        return __builtin_ia32_vpdpbusd_v16si(sums, bits_of(right), bits_of(left));
#else
        return __builtin_ia32_vpdpbusd_v8si(sums, bits_of(right), bits_of(left));
#endif
    }
    INLINE int32_t start_of(const int8_t* left, int64_t first, int64_t end) {
        Bits sums{};
        for (; first + 4 * kLanes <= end; first += 4 * kLanes)
            sums = add(sums, load_lanes(left + first, kWhole), as_packed(Vec{}));
        int32_t total = 0;
        for (int i = 0; i < kLanes; ++i) total += sums[i];
        for (; first < end; ++first) total += 128 * left[first];
        return -total;
    }
    INLINE Bits sums_from(int32_t start) { return start - Bits{}; }
    INLINE Vec result_of(Bits sums) { return to_float(sums); }
};
#else
constexpr int kBytesInLane = 1;
#endif
