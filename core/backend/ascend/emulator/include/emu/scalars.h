#pragma once

#include "emu/casts.h"

// What the scalar unit computes besides plain C++.
namespace AscendC {

EMU_CALL float ToFloat(const bfloat16_t& bVal) {
    return evokernel_emu::widen_bfloat16(bVal.evokernel_emu_bits);
}
EMU_CALL bfloat16_t ToBfloat16(const float& fVal) {
    return __builtin_bit_cast(bfloat16_t, evokernel_emu::round_to_bfloat16(fVal));
}

template <class T, class U, RoundMode roundMode>
EMU_CALL U ScalarCast(T valueIn) {
    static_assert(__is_same(T, float) && evokernel_emu::kIsOneOf<U, half, int32_t>,
                  "ScalarCast converts float to half or int32_t");
    constexpr auto kRounding = static_cast<evokernel_emu::Rounding>(roundMode);
    if constexpr (__is_same(U, half)) return evokernel_emu::round_to_half(valueIn, kRounding);
    return static_cast<U>(evokernel_emu::round_to_whole(valueIn, kRounding));
}

EMU_CALL int64_t ScalarCountLeadingZero(uint64_t valueIn) {
    return valueIn == 0 ? 64 : __builtin_clzll(valueIn);
}

EMU_CALL int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
    return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clzll(valueIn < 0 ? ~valueIn : valueIn) - 1;
}

template <int countValue>
EMU_CALL int64_t ScalarGetCountOfValue(uint64_t valueIn) {
    int64_t count = 0;
    for (uint64_t bits = countValue == 1 ? valueIn : ~valueIn; bits != 0; bits &= bits - 1) ++count;
    return count;
}

template <int countValue>
EMU_CALL int64_t ScalarGetSFFValue(uint64_t valueIn) {
    return __builtin_ffsll(static_cast<int64_t>(countValue == 1 ? valueIn : ~valueIn)) - 1;
}

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value =
        __is_same(T, int4b_t) ? 4 : 8 * sizeof(T);  // NOLINT(readability-identifier-naming)
};

// Helpers that the reference's own examples use.
EMU_CALL constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
EMU_CALL constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
EMU_CALL constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }

}  // namespace AscendC
