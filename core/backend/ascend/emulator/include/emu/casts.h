#pragma once

#include "emu/masks.h"

namespace AscendC {
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD
};
}  // namespace AscendC

namespace evokernel_emu {

// Generic kernels often hold such a Cast in a branch that their type never takes, so it is no static_assert.
[[gnu::error("Atlas A2 has no Cast between these two types: go through half or float")]] void no_such_cast();

template <class To, class From>
EMU_CALL void checked_cast(const VectorCall& call, AscendC::RoundMode mode) {
    if constexpr (roundings_of(kTypeOf<From>, kTypeOf<To>) == 0) no_such_cast();
    evokernel_emu::cast(call, static_cast<Rounding>(mode));
}

}  // namespace evokernel_emu

namespace AscendC {

template <class T, class U>
EMU_CALL void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
                   const uint32_t count) {
    evokernel_emu::checked_cast<T, U>(evokernel_emu::unary("Cast", evokernel_emu::first(count), dst, src),
                                      roundMode);
}

#define EMU_CAST_REPEATS(MASK, NAME)                                                                       \
    template <class T, class U, bool isSetMask = true>                                                     \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,   \
                       MASK, const evokernel_emu::RepeatTime repeatTime,                                   \
                       const UnaryRepeatParams& repeatParams) {                                            \
        evokernel_emu::checked_cast<T, U>(evokernel_emu::unary(#NAME, EMU_EXTENT, dst, src, repeatParams), \
                                          roundMode);                                                      \
    }
EMU_CONST_MASKED(EMU_CAST_REPEATS, uint64_t, Cast)

EMU_CALL void SetDeqScale(half scale) { evokernel_emu::set_dequantise_scale(scale); }

}  // namespace AscendC
