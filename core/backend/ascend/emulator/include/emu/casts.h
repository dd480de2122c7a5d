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
    if constexpr (__is_same(To, EmuInt4) || __is_same(From, EmuInt4))
        lack("a Cast to or from int4b_t");
    else if constexpr (roundings_of(kTypeOf<From>, kTypeOf<To>) == 0)
        no_such_cast();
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

#define EMU_NARROWING_REPEATS(MASK, NAME, OP)                                                             \
    template <class T, class U, bool isSetMask = true>                                                    \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                       MASK, const evokernel_emu::RepeatTime repeatTime,                                  \
                       const BinaryRepeatParams& repeatParams) {                                          \
        evokernel_emu::floating_type<U>();                                                                \
        evokernel_emu::compute(evokernel_emu::binary(#NAME, EMU_EXTENT, dst, src0, src1, repeatParams),   \
                               evokernel_emu::Op::OP);                                                    \
    }
#define EMU_NARROWING(NAME, OP)                                                                            \
    template <class T, class U>                                                                            \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,  \
                       const uint32_t count) {                                                             \
        evokernel_emu::floating_type<U>();                                                                 \
        evokernel_emu::compute(evokernel_emu::binary(#NAME, evokernel_emu::first(count), dst, src0, src1), \
                               evokernel_emu::Op::OP);                                                     \
    }                                                                                                      \
    EMU_MASKED(EMU_NARROWING_REPEATS, NAME, OP)
EMU_NARROWING(MulCast, Mul)
EMU_NARROWING(AddReluCast, AddRelu)
EMU_NARROWING(SubReluCast, SubRelu)

EMU_CALL void SetDeqScale(half scale) { evokernel_emu::set_dequantise_scale(scale); }

}  // namespace AscendC
