#pragma once

#include "emu/tensors.h"
#include "emu/vector_unit.h"

// What the vector calls share: masks, strides, and the types that each family takes on Atlas A2.
namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    EMU_CALL UnaryRepeatParams(const uint16_t dstBlkStrideIn, const uint16_t srcBlkStrideIn,
                               const uint8_t dstRepStrideIn, const uint8_t srcRepStrideIn,
                               const bool halfBlockIn = false)
        : dstBlkStride(dstBlkStrideIn),
          srcBlkStride(srcBlkStrideIn),
          dstRepStride(dstRepStrideIn),
          srcRepStride(srcRepStrideIn),
          halfBlock(halfBlockIn) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() = default;
    EMU_CALL BinaryRepeatParams(const uint8_t dstBlkStrideIn, const uint8_t src0BlkStrideIn,
                                const uint8_t src1BlkStrideIn, const uint8_t dstRepStrideIn,
                                const uint8_t src0RepStrideIn, const uint8_t src1RepStrideIn)
        : dstBlkStride(dstBlkStrideIn),
          src0BlkStride(src0BlkStrideIn),
          src1BlkStride(src1BlkStrideIn),
          dstRepStride(dstRepStrideIn),
          src0RepStride(src0RepStrideIn),
          src1RepStride(src1RepStrideIn) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

EMU_CALL void SetMaskCount() { evokernel_emu::set_mask_counts(true); }
EMU_CALL void SetMaskNorm() { evokernel_emu::set_mask_counts(false); }
EMU_CALL void ResetMask() { evokernel_emu::set_mask(~uint64_t{0}, ~uint64_t{0}); }

template <class T, MaskMode mode = MaskMode::NORMAL>
EMU_CALL void SetVectorMask(const uint64_t maskHigh, const uint64_t maskLow) {
    evokernel_emu::set_mask(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
EMU_CALL void SetVectorMask(int32_t len) {
    evokernel_emu::set_mask_prefix(len, mode == MaskMode::COUNTER);
}

/// The library's own helpers, which Huawei's kernels call too.
struct AscendCUtils {
    template <class T>
    EMU_CALL static void SetMask(const uint64_t& maskHigh, const uint64_t& maskLow) {
        SetVectorMask<T>(maskHigh, maskLow);
    }
    template <class T>
    EMU_CALL static void SetMask(int32_t len) {
        SetVectorMask<T>(len);
    }
    EMU_CALL static void ResetMask() { AscendC::ResetMask(); }
    EMU_CALL static int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    EMU_CALL static int32_t GetC0Count(const int32_t dtypeSize) { return DEFAULT_C0_SIZE / dtypeSize; }
    /// Results overflow to infinity here, whatever it says.
    EMU_CALL static void SetOverflow(uint64_t /*ctrlValue*/) {}
};

}  // namespace AscendC

namespace evokernel_emu {

#define EMU_TYPES(NAME, ...)                                                                  \
    template <class T>                                                                        \
    constexpr Type NAME() {                                                                   \
        static_assert(kIsOneOf<T, __VA_ARGS__>, "on Atlas A2 this call takes " #__VA_ARGS__); \
        return kTypeOf<T>;                                                                    \
    }
EMU_TYPES(floating_type, half, float)
EMU_TYPES(arithmetic_type, half, float, int16_t, int32_t)
EMU_TYPES(floating_or_int32_type, half, float, int32_t)
EMU_TYPES(floating_or_int16_type, half, float, int16_t)
EMU_TYPES(whole_type, int16_t, uint16_t, int32_t, uint32_t)
EMU_TYPES(movable_type, half, bfloat16_t, float, int16_t, uint16_t, int32_t, uint32_t)
#undef EMU_TYPES

/// By default the operand is dense.
template <class T>
EMU_CALL Operand operand(const AscendC::LocalTensor<T>& tensor, int32_t block_stride = 1,
                         int32_t repeat_stride = 8) {
    return {at(tensor), kTypeOf<T>, block_stride, repeat_stride};
}

template <class T, class U>
EMU_CALL VectorCall unary(const char* name, Extent extent, const AscendC::LocalTensor<T>& result,
                          const AscendC::LocalTensor<U>& source,
                          const AscendC::UnaryRepeatParams& strides = {}, uint64_t scalar = 0) {
    return {name,
            extent,
            operand(result, strides.dstBlkStride, strides.dstRepStride),
            operand(source, strides.srcBlkStride, strides.srcRepStride),
            {},
            scalar};
}

template <class T, class U>
EMU_CALL VectorCall binary(const char* name, Extent extent, const AscendC::LocalTensor<T>& result,
                           const AscendC::LocalTensor<U>& first, const AscendC::LocalTensor<U>& second,
                           const AscendC::BinaryRepeatParams& strides = {}) {
    return {name, extent, operand(result, strides.dstBlkStride, strides.dstRepStride),
            operand(first, strides.src0BlkStride, strides.src0RepStride),
            operand(second, strides.src1BlkStride, strides.src1RepStride)};
}

}  // namespace evokernel_emu

/// Declares a call twice through `FORM(mask parameter, ...)`: with a count of lanes, and with a bitmap.
#define EMU_MASKED(FORM, ...) FORM(uint64_t mask, __VA_ARGS__) FORM(uint64_t mask[], __VA_ARGS__)
#define EMU_CONST_MASKED(FORM, COUNT_TYPE, ...) \
    FORM(const COUNT_TYPE mask, __VA_ARGS__) FORM(const uint64_t mask[], __VA_ARGS__)
#define EMU_EXTENT evokernel_emu::masked(isSetMask, mask, repeatTime)
