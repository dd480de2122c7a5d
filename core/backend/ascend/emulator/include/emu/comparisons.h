#pragma once

#include "emu/arithmetic.h"

namespace AscendC {
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
}  // namespace AscendC

namespace evokernel_emu {

// The real compiler takes a tensor of any type for the choices, which are packed bits all the same.
template <class T>
EMU_CALL void checked_compare(const VectorCall& call, AscendC::CMPMODE mode) {
    floating_or_int32_type<T>();
    evokernel_emu::compare(call, static_cast<Relation>(mode));
}

template <class T, class Bits>
EMU_CALL void checked_select(const VectorCall& call, const AscendC::LocalTensor<Bits>& choices,
                             AscendC::SELMODE mode) {
    floating_type<T>();
    evokernel_emu::select(call, at(choices), mode == AscendC::SELMODE::VSEL_CMPMASK_SPR);
}

EMU_CALL AscendC::UnaryRepeatParams without_second(const AscendC::BinaryRepeatParams& strides) {
    return {strides.dstBlkStride, strides.src0BlkStride, strides.dstRepStride, strides.src0RepStride};
}

}  // namespace evokernel_emu

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
template <class T, class U>
EMU_CALL void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                      CMPMODE cmpMode, uint32_t count) {
    using namespace evokernel_emu;
    checked_compare<T>(evokernel_emu::binary("Compare", first(count), dst, src0, src1), cmpMode);
}

template <class T, class U>
EMU_CALL void CompareScalar(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const T src1Scalar,
                            CMPMODE cmpMode, uint32_t count) {
    using namespace evokernel_emu;
    checked_compare<T>(evokernel_emu::unary("CompareScalar", first(count), dst, src0, {},
                                            evokernel_emu::bits_of(src1Scalar)),
                       cmpMode);
}

// On Atlas A2, the forms that write a tensor ignore their mask.
#define EMU_WHOLE_REPEATS evokernel_emu::masked(true, uint64_t{128}, repeatTime)
#define EMU_COMPARE_REPEATS(MASK, ...)                                                                       \
    template <class T, class U, bool isSetMask = true>                                                       \
    EMU_CALL void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                          CMPMODE cmpMode, [[maybe_unused]] MASK, evokernel_emu::RepeatTime repeatTime,      \
                          const BinaryRepeatParams& repeatParams) {                                          \
        evokernel_emu::checked_compare<T>(                                                                   \
            evokernel_emu::binary("Compare", EMU_WHOLE_REPEATS, dst, src0, src1, repeatParams), cmpMode);    \
    }                                                                                                        \
    template <class T, class U, bool isSetMask = true>                                                       \
    EMU_CALL void CompareScalar(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const T src1Scalar,   \
                                CMPMODE cmpMode, [[maybe_unused]] MASK,                                      \
                                evokernel_emu::RepeatTime repeatTime,                                        \
                                const UnaryRepeatParams& repeatParams) {                                     \
        evokernel_emu::checked_compare<T>(                                                                   \
            evokernel_emu::unary("CompareScalar", EMU_WHOLE_REPEATS, dst, src0, repeatParams,                \
                                 evokernel_emu::bits_of(src1Scalar)),                                        \
            cmpMode);                                                                                        \
    }                                                                                                        \
    template <class T, bool isSetMask = true>                                                                \
    EMU_CALL void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, MASK,     \
                          const BinaryRepeatParams& repeatParams) {                                          \
        auto call = evokernel_emu::binary("Compare", evokernel_emu::masked(isSetMask, mask, 1), src0, src0,  \
                                          src1, repeatParams);                                               \
        call.result = {};                                                                                    \
        evokernel_emu::checked_compare<T>(call, cmpMode);                                                    \
    }
EMU_CONST_MASKED(EMU_COMPARE_REPEATS, uint64_t, )

#define EMU_COMPARE_OPERATOR(SYMBOL, MODE) \
    EMU_OPERATOR(SYMBOL, MODE, Compare(dst, src0, src1, CMPMODE::MODE, src0.GetSize()))
EMU_COMPARE_OPERATOR(<, LT)
EMU_COMPARE_OPERATOR(>, GT)
EMU_COMPARE_OPERATOR(==, EQ)
EMU_COMPARE_OPERATOR(<=, LE)
EMU_COMPARE_OPERATOR(>=, GE)
EMU_COMPARE_OPERATOR(!=, NE)

template <class T>
EMU_CALL void GetCmpMask(const LocalTensor<T>& dst) {
    evokernel_emu::store_compare_register(dst.evokernel_emu_place);
}

template <class T>
EMU_CALL void SetCmpMask(const LocalTensor<T>& src) {
    evokernel_emu::load_compare_register(src.evokernel_emu_place);
}

template <class T, class U>
EMU_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                     T src1, SELMODE selMode, uint32_t count) {
    using namespace evokernel_emu;
    checked_select<T>(
        evokernel_emu::unary("Select", first(count), dst, src0, {}, evokernel_emu::bits_of(src1)), selMask,
        selMode);
}

template <class T, class U>
EMU_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                     const LocalTensor<T>& src1, SELMODE selMode, uint32_t count) {
    using namespace evokernel_emu;
    checked_select<T>(evokernel_emu::binary("Select", first(count), dst, src0, src1), selMask, selMode);
}

#define EMU_SELECT_REPEATS(MASK, ...)                                                                        \
    template <class T, class U, bool isSetMask = true>                                                       \
    EMU_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,                           \
                         const LocalTensor<T>& src0, T src1, SELMODE selMode, MASK,                          \
                         evokernel_emu::RepeatTime repeatTime, const BinaryRepeatParams& repeatParams) {     \
        evokernel_emu::checked_select<T>(                                                                    \
            evokernel_emu::unary("Select", EMU_EXTENT, dst, src0,                                            \
                                 evokernel_emu::without_second(repeatParams), evokernel_emu::bits_of(src1)), \
            selMask, selMode);                                                                               \
    }                                                                                                        \
    template <class T, class U, bool isSetMask = true>                                                       \
    EMU_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,                           \
                         const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE selMode, MASK,      \
                         evokernel_emu::RepeatTime repeatTime, const BinaryRepeatParams& repeatParams) {     \
        evokernel_emu::checked_select<T>(                                                                    \
            evokernel_emu::binary("Select", EMU_EXTENT, dst, src0, src1, repeatParams), selMask, selMode);   \
    }
EMU_MASKED(EMU_SELECT_REPEATS, )
// NOLINTEND(bugprone-macro-parentheses)

/// The scalar is what SetCmpMask last loaded.
template <class T, class U>
EMU_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                     evokernel_emu::RepeatTime repeatTime, const BinaryRepeatParams& repeatParams) {
    using namespace evokernel_emu;
    checked_select<T>(evokernel_emu::unary("Select", masked(false, uint64_t{0}, repeatTime), dst, src0,
                                           without_second(repeatParams), compare_register()),
                      selMask, SELMODE::VSEL_TENSOR_SCALAR_MODE);
}

/// The compare register holds the choices, or in tensor mode their address.
template <class T, SELMODE selMode>
EMU_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                     evokernel_emu::RepeatTime repeatTime, const BinaryRepeatParams& repeatParams) {
    using namespace evokernel_emu;
    floating_type<T>();
    evokernel_emu::select(evokernel_emu::binary("Select", masked(false, uint64_t{0}, repeatTime), dst, src0,
                                                src1, repeatParams),
                          nullptr, selMode == SELMODE::VSEL_CMPMASK_SPR);
}

}  // namespace AscendC
