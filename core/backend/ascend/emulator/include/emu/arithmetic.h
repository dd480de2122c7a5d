#pragma once

#include "emu/masks.h"

// Element-wise arithmetic. Each call has a count form, and two forms with a mask and repeats.
// `repeatTime` is deduced, so that a call can be a template argument, where it is a uint8_t.
namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_UNARY_REPEATS(MASK, NAME, TYPES)                                                               \
    template <class T, bool isSetMask = true>                                                              \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src, MASK, const auto repeatTime,  \
                       const UnaryRepeatParams& repeatParams) {                                            \
        using namespace evokernel_emu;                                                                     \
        TYPES<T>();                                                                                        \
        evokernel_emu::compute(evokernel_emu::unary(#NAME, EMU_EXTENT, dst, src, repeatParams), Op::NAME); \
    }
#define EMU_UNARY(NAME, TYPES)                                                                       \
    template <class T>                                                                               \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) { \
        using namespace evokernel_emu;                                                               \
        TYPES<T>();                                                                                  \
        evokernel_emu::compute(evokernel_emu::unary(#NAME, first(count), dst, src), Op::NAME);       \
    }                                                                                                \
    EMU_MASKED(EMU_UNARY_REPEATS, NAME, TYPES)
EMU_UNARY(Abs, floating_type)
EMU_UNARY(Exp, floating_type)
EMU_UNARY(Ln, floating_type)
EMU_UNARY(Sqrt, floating_type)
EMU_UNARY(Rsqrt, floating_type)
EMU_UNARY(Reciprocal, floating_type)
EMU_UNARY(Relu, floating_or_int32_type)
EMU_UNARY(Not, whole_type)

#define EMU_BINARY_REPEATS(MASK, NAME, TYPES)                                                             \
    template <class T, bool isSetMask = true>                                                             \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                       MASK, const auto repeatTime, const BinaryRepeatParams& repeatParams) {             \
        using namespace evokernel_emu;                                                                    \
        TYPES<T>();                                                                                       \
        evokernel_emu::compute(evokernel_emu::binary(#NAME, EMU_EXTENT, dst, src0, src1, repeatParams),   \
                               Op::NAME);                                                                 \
    }
#define EMU_BINARY(NAME, TYPES)                                                                           \
    template <class T>                                                                                    \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                       const int32_t& count) {                                                            \
        using namespace evokernel_emu;                                                                    \
        TYPES<T>();                                                                                       \
        evokernel_emu::compute(evokernel_emu::binary(#NAME, first(count), dst, src0, src1), Op::NAME);    \
    }                                                                                                     \
    EMU_MASKED(EMU_BINARY_REPEATS, NAME, TYPES)
EMU_BINARY(Add, arithmetic_type)
EMU_BINARY(Sub, arithmetic_type)
EMU_BINARY(Mul, arithmetic_type)
EMU_BINARY(Div, floating_type)
EMU_BINARY(Max, arithmetic_type)
EMU_BINARY(Min, arithmetic_type)
EMU_BINARY(And, whole_type)
EMU_BINARY(Or, whole_type)
EMU_BINARY(AddRelu, floating_or_int16_type)
EMU_BINARY(SubRelu, floating_or_int16_type)
EMU_BINARY(FusedMulAdd, floating_type)
EMU_BINARY(FusedMulAddRelu, floating_type)

#define EMU_SCALAR_FORM(NAME, OP, TYPES, EXTENT, STRIDES, ...)                                           \
    template <class T, bool isSetMask = true>                                                            \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalarValue,       \
                       __VA_ARGS__) {                                                                    \
        using namespace evokernel_emu;                                                                   \
        TYPES<T>();                                                                                      \
        evokernel_emu::compute(                                                                          \
            evokernel_emu::unary(#NAME, EXTENT, dst, src, STRIDES, evokernel_emu::bits_of(scalarValue)), \
            OP);                                                                                         \
    }
#define EMU_SCALAR_REPEATS(MASK, NAME, OP, TYPES)                                           \
    EMU_SCALAR_FORM(NAME, OP, TYPES, EMU_EXTENT, repeatParams, MASK, const auto repeatTime, \
                    const UnaryRepeatParams& repeatParams)
#define EMU_SCALAR_COUNT(NAME, OP, TYPES)                                                          \
    EMU_SCALAR_FORM(NAME, OP, TYPES, isSetMask ? first(count) : masked(false, uint64_t{0}, 1), {}, \
                    const int32_t& count)
#define EMU_WITH_SCALAR(NAME, OP, TYPES) \
    EMU_SCALAR_COUNT(NAME, Op::OP, TYPES) EMU_MASKED(EMU_SCALAR_REPEATS, NAME, Op::OP, TYPES)
EMU_WITH_SCALAR(Adds, Add, arithmetic_type)
EMU_WITH_SCALAR(Muls, Mul, arithmetic_type)
EMU_WITH_SCALAR(Maxs, Max, arithmetic_type)
EMU_WITH_SCALAR(Mins, Min, arithmetic_type)
EMU_WITH_SCALAR(LeakyRelu, LeakyRelu, floating_type)
EMU_WITH_SCALAR(ShiftLeft, ShiftLeft, whole_type)

#define EMU_SHIFT_REPEATS(MASK, NAME)                                                                        \
    EMU_SCALAR_FORM(NAME, roundEn ? Op::RoundingShiftRight : Op::NAME, whole_type, EMU_EXTENT, repeatParams, \
                    MASK, const auto repeatTime, const UnaryRepeatParams& repeatParams,                      \
                    bool roundEn = false)
EMU_SCALAR_COUNT(ShiftRight, Op::ShiftRight, whole_type)
EMU_MASKED(EMU_SHIFT_REPEATS, ShiftRight)

// These add a product to `dst`, which may be wider than its factors.
#define EMU_ACCUMULATE(CALL)                                                              \
    static_assert(evokernel_emu::floating_type<T>() <= evokernel_emu::floating_type<U>(), \
                  "the destination cannot be narrower than the sources");                 \
    evokernel_emu::compute(evokernel_emu::CALL, evokernel_emu::Op::MulAddDst)

template <class T, class U>
EMU_CALL void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalarValue,
                   const int32_t& count) {
    EMU_ACCUMULATE(
        unary("Axpy", evokernel_emu::first(count), dst, src, {}, evokernel_emu::bits_of(scalarValue)));
}
#define EMU_AXPY_REPEATS(MASK, NAME)                                                                     \
    template <class T, class U, bool isSetMask = true>                                                   \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalarValue, MASK, \
                       const auto repeatTime, const UnaryRepeatParams& repeatParams) {                   \
        EMU_ACCUMULATE(                                                                                  \
            unary(#NAME, EMU_EXTENT, dst, src, repeatParams, evokernel_emu::bits_of(scalarValue)));      \
    }
EMU_MASKED(EMU_AXPY_REPEATS, Axpy)

template <class T, class U>
EMU_CALL void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                        const int32_t& count) {
    EMU_ACCUMULATE(binary("MulAddDst", evokernel_emu::first(count), dst, src0, src1));
}
#define EMU_MUL_ADD_REPEATS(MASK, NAME)                                                                   \
    template <class T, class U, bool isSetMask = true>                                                    \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                       MASK, const auto repeatTime, const BinaryRepeatParams& repeatParams) {             \
        EMU_ACCUMULATE(binary(#NAME, EMU_EXTENT, dst, src0, src1, repeatParams));                         \
    }
EMU_CONST_MASKED(EMU_MUL_ADD_REPEATS, uint64_t, MulAddDst)

/// Declares `src0 SYMBOL src1`, which does its work when it is assigned to a tensor `dst`.
#define EMU_OPERATOR(SYMBOL, NAME, ...)                                            \
    template <class T>                                                             \
    struct SymbolOverride##NAME {                                                  \
        using IsTensorExpression = void;                                           \
        template <class U>                                                         \
        EMU_CALL void evaluate_into(const LocalTensor<U>& dst) const {             \
            __VA_ARGS__;                                                           \
        }                                                                          \
        const LocalTensor<T>& src0;                                                \
        const LocalTensor<T>& src1;                                                \
    };                                                                             \
    template <class T>                                                             \
    EMU_CALL SymbolOverride##NAME<T> operator SYMBOL(const LocalTensor<T>& src0,   \
                                                     const LocalTensor<T>& src1) { \
        return {src0, src1};                                                       \
    }
#define EMU_ARITHMETIC_OPERATOR(SYMBOL, NAME) EMU_OPERATOR(SYMBOL, NAME, NAME(dst, src0, src1, dst.GetSize()))
EMU_ARITHMETIC_OPERATOR(+, Add)
EMU_ARITHMETIC_OPERATOR(-, Sub)
EMU_ARITHMETIC_OPERATOR(*, Mul)
EMU_ARITHMETIC_OPERATOR(/, Div)
EMU_ARITHMETIC_OPERATOR(&, And)
EMU_ARITHMETIC_OPERATOR(|, Or)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
