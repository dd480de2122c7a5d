#pragma once

#include "emu/masks.h"

namespace evokernel_emu {

template <class T>
EMU_CALL VectorCall reduction(const char* name, Extent extent, const AscendC::LocalTensor<T>& result,
                              const AscendC::LocalTensor<T>& source, int32_t result_stride = 1,
                              int32_t block_stride = 1, int32_t repeat_stride = 8) {
    floating_type<T>();
    return {name, extent, operand(result, 1, result_stride), operand(source, block_stride, repeat_stride)};
}

/// For the calls that the library builds from several instructions.
EMU_CALL Extent unlimited(Extent extent) {
    extent.repeats_wrap = false;
    return extent;
}

}  // namespace evokernel_emu

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_REDUCE_GROUPS(NAME, OP, GROUP, REPORT)                                                       \
    evokernel_emu::reduce_groups(                                                                        \
        evokernel_emu::reduction(#NAME, EMU_EXTENT, dst, src, dstRepStride, srcBlkStride, srcRepStride), \
        evokernel_emu::Op::OP, evokernel_emu::Group::GROUP, static_cast<evokernel_emu::Report>(REPORT))

#define EMU_PART_REDUCE(MASK, NAME, OP, GROUP)                                                               \
    template <class T, bool isSetMask = true>                                                                \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t repeatTime, MASK, \
                       const int32_t dstRepStride, const int32_t srcBlkStride, const int32_t srcRepStride) { \
        EMU_REDUCE_GROUPS(NAME, OP, GROUP, ReduceOrder::ORDER_ONLY_VALUE);                                   \
    }
EMU_CONST_MASKED(EMU_PART_REDUCE, int32_t, BlockReduceSum, Add, Block)
EMU_CONST_MASKED(EMU_PART_REDUCE, int32_t, BlockReduceMax, Max, Block)
EMU_CONST_MASKED(EMU_PART_REDUCE, int32_t, BlockReduceMin, Min, Block)
EMU_CONST_MASKED(EMU_PART_REDUCE, int32_t, PairReduceSum, Add, Pair)

#define EMU_WHOLE_REDUCE(MASK, NAME, OP, REPORT, ...)                                                        \
    template <class T, bool isSetMask = true>                                                                \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src, MASK, const int32_t repeatTime, \
                       const int32_t dstRepStride, const int32_t srcBlkStride, __VA_ARGS__) {                \
        EMU_REDUCE_GROUPS(NAME, OP, Repeat, REPORT);                                                         \
    }
EMU_CONST_MASKED(EMU_WHOLE_REDUCE, int32_t, WholeReduceSum, Add, ReduceOrder::ORDER_ONLY_VALUE,
                 const int32_t srcRepStride)
EMU_CONST_MASKED(EMU_WHOLE_REDUCE, int32_t, WholeReduceMax, Max, order, const int32_t srcRepStride,
                 ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
EMU_CONST_MASKED(EMU_WHOLE_REDUCE, int32_t, WholeReduceMin, Min, order, const int32_t srcRepStride,
                 ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)

template <class T, bool isSetMask = true>
EMU_CALL void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t repeatTime,
                              const int32_t mask, const int32_t /*dstBlkStride*/, const int32_t srcBlkStride,
                              const int32_t dstRepStride, const int32_t srcRepStride) {
    EMU_REDUCE_GROUPS(RepeatReduceSum, Add, Repeat, ReduceOrder::ORDER_ONLY_VALUE);
}

#define EMU_REDUCE_ALL(NAME, OP, EXTENT, STRIDE, WITH_INDEX, ...)                           \
    EMU_CALL void NAME(const LocalTensor<T>& dst, const LocalTensor<T>& src,                \
                       const LocalTensor<T>& sharedTmpBuffer, __VA_ARGS__) {                \
        evokernel_emu::reduce_all(                                                          \
            evokernel_emu::reduction(#NAME, evokernel_emu::EXTENT, dst, src, 1, 1, STRIDE), \
            evokernel_emu::Op::OP, sharedTmpBuffer.evokernel_emu_place, WITH_INDEX);        \
    }
#define EMU_REDUCE_REPEATS(MASK, NAME, OP, WITH_INDEX, ...)                                          \
    template <class T>                                                                               \
    EMU_REDUCE_ALL(NAME, OP, unlimited(evokernel_emu::masked(true, mask, repeatTime)), srcRepStride, \
                   WITH_INDEX, MASK, const int32_t repeatTime, __VA_ARGS__)
#define EMU_EXTREME(NAME, OP)                                                                       \
    template <class T>                                                                              \
    EMU_REDUCE_ALL(NAME, OP, first(count), 8, calIndex, const int32_t count, bool calIndex = false) \
    EMU_CONST_MASKED(EMU_REDUCE_REPEATS, int32_t, NAME, OP, calIndex, const int32_t srcRepStride,   \
                     bool calIndex = false)
EMU_EXTREME(ReduceMax, Max)
EMU_EXTREME(ReduceMin, Min)

template <class T, bool isSetMask = true>
EMU_REDUCE_ALL(ReduceSum, Add, first(count), 8, false, const int32_t count)
EMU_CONST_MASKED(EMU_REDUCE_REPEATS, int32_t, ReduceSum, Add, false, const int32_t srcRepStride)
    // NOLINTEND(bugprone-macro-parentheses)

    /// The index comes as its own bits, not as a number of the type.
    template <class T>
    EMU_CALL void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
    evokernel_emu::floating_type<T>();
    uint32_t index = 0;
    maxMinValue = static_cast<T>(evokernel_emu::last_extreme(index));
    __builtin_memcpy(&maxMinIndex, &index, sizeof(T));
}

template <class T>
EMU_CALL T GetAccVal() {
    evokernel_emu::floating_type<T>();
    return static_cast<T>(evokernel_emu::last_sum());
}

/// The register itself, with a float32 sum in its low bits.
EMU_CALL int64_t GetAccVal() { return __builtin_bit_cast(uint32_t, GetAccVal<float>()); }

}  // namespace AscendC
