#pragma once

#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

// How large a sharedTmpBuffer must be, and how large it is worth making. The real figures are not published,
// so these are the emulator's own needs: a repeat, or a piece of a row, at least, and the source at most.
namespace evokernel_host {

void elementwise_work(int64_t elements, uint32_t type_size, uint32_t& most, uint32_t& least);
uint32_t least_row_work(const ge::Shape& shape);
uint32_t most_row_work(const ge::Shape& shape);

}  // namespace evokernel_host

namespace AscendC {

enum class ReducePattern : uint32_t {
    AR,
    RA,
    R,
    ARA,
    ARAR,
    ARARA,
    ARARAR,
    ARARARA,
    ARARARAR,
    ARARARARA,
    RAR,
    RARA
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_RANGE uint32_t &maxValue, uint32_t &minValue
#define EMU_ELEMENTWISE \
    evokernel_host::elementwise_work(srcShape.GetShapeSize(), typeSize, maxValue, minValue)
#define EMU_BY_ROWS                                     \
    maxValue = evokernel_host::most_row_work(srcShape); \
    minValue = evokernel_host::least_row_work(srcShape)

#define EMU_SIZES(NAME)                                                                                 \
    inline void NAME(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, EMU_RANGE) { \
        EMU_ELEMENTWISE;                                                                                \
    }
#define EMU_FACTOR(NAME)                                                                          \
    inline void Get##NAME##TmpBufferFactorSize(uint32_t /*typeSize*/, uint32_t& maxLiveNodeCount, \
                                               uint32_t& extraBuf) {                              \
        maxLiveNodeCount = 1;                                                                     \
        extraBuf = 0;                                                                             \
    }
#define EMU_BOTH(NAME) EMU_SIZES(Get##NAME##MaxMinTmpSize) EMU_FACTOR(NAME)
// clang-format off
EMU_BOTH(Tanh) EMU_BOTH(Sinh) EMU_BOTH(Cosh) EMU_BOTH(Asinh) EMU_BOTH(Acosh) EMU_BOTH(Atanh) EMU_BOTH(Sin)
EMU_BOTH(Cos) EMU_BOTH(Tan) EMU_BOTH(Asin) EMU_BOTH(Acos) EMU_BOTH(Atan) EMU_BOTH(Erf) EMU_BOTH(Erfc)
EMU_BOTH(Lgamma) EMU_BOTH(Digamma) EMU_BOTH(Log) EMU_BOTH(Log2) EMU_BOTH(Log10) EMU_BOTH(Floor) EMU_BOTH(Ceil)
EMU_BOTH(Trunc) EMU_BOTH(Frac) EMU_BOTH(Sign) EMU_BOTH(Clamp) EMU_BOTH(Fmod) EMU_BOTH(Xor) EMU_BOTH(Axpy)
EMU_BOTH(GeGLU) EMU_FACTOR(Exp) EMU_FACTOR(Mean) EMU_FACTOR(SwiGLU)
EMU_SIZES(GetSigmoidMaxMinTmpSize) EMU_SIZES(GetReGluMaxMinTmpSize)
// clang-format on

#define EMU_REDUCE_SIZES(FOLD)                                                                       \
    inline void GetReduce##FOLD##MaxMinTmpSize(const ge::Shape& srcShape, ge::DataType /*dataType*/, \
                                               ReducePattern /*pattern*/, bool /*isSrcInnerPad*/,    \
                                               bool isReuseSource, EMU_RANGE) {                      \
        maxValue = minValue = isReuseSource ? 0 : evokernel_host::least_row_work(srcShape);          \
    }
#define EMU_SOFTMAX_SIZES(NAME, ...)                                                \
    inline uint32_t Get##NAME##MinTmpSize(const ge::Shape& srcShape, __VA_ARGS__) { \
        return evokernel_host::least_row_work(srcShape);                            \
    }                                                                               \
    inline uint32_t Get##NAME##MaxTmpSize(const ge::Shape& srcShape, __VA_ARGS__) { \
        return evokernel_host::most_row_work(srcShape);                             \
    }
    // clang-format off
EMU_REDUCE_SIZES(Sum) EMU_REDUCE_SIZES(Mean) EMU_REDUCE_SIZES(Max) EMU_REDUCE_SIZES(Min) EMU_REDUCE_SIZES(Prod)
EMU_REDUCE_SIZES(Any) EMU_REDUCE_SIZES(All)
EMU_SOFTMAX_SIZES(SoftMax, uint32_t /*dataTypeSize*/, bool /*isReuseSource*/)
EMU_SOFTMAX_SIZES(LogSoftMax, uint32_t /*dataTypeSize*/, bool /*isReuseSource*/)
EMU_SOFTMAX_SIZES(SoftMaxGrad, uint32_t /*dataTypeSize*/, bool /*isFront*/, bool /*isReuseSource*/)
EMU_SOFTMAX_SIZES(SoftMaxFlashV2, uint32_t /*dataTypeSize1*/, uint32_t /*dataTypeSize2*/, bool /*isUpdate*/,
                  bool /*isBasicBlock*/ = false, bool /*isFlashOutputBrc*/ = false)
    // clang-format on
    // NOLINTEND(bugprone-macro-parentheses)

    inline bool GetExpMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                    EMU_RANGE) {
    EMU_ELEMENTWISE;
    return true;
}
inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/,
                                  const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                  EMU_RANGE) {
    EMU_ELEMENTWISE;
}
inline void GetPowerMaxMinTmpSize(const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool /*typeIsInt*/,
                                  uint32_t typeSize, bool /*isReuseSource*/, EMU_RANGE) {
    const auto& srcShape = srcShape1.GetShapeSize() > srcShape2.GetShapeSize() ? srcShape1 : srcShape2;
    EMU_ELEMENTWISE;
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, EMU_RANGE,
                                   bool /*isReuseSource*/) {
    EMU_ELEMENTWISE;
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, EMU_RANGE) { EMU_ELEMENTWISE; }
uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize);
uint32_t GetGeluMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize);
inline void GetAscendQuantMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, EMU_RANGE) {
    EMU_ELEMENTWISE;
}
inline void GetAscendDequantMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, EMU_RANGE) {
    EMU_ELEMENTWISE;
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/,
                                 uint32_t /*elemCount*/, uint32_t /*dataTypeSize*/) {
    return 0;
}
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/,
                               uint32_t elemCount, uint32_t /*dataTypeSize*/) {
    return 8 * elemCount;
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/, int32_t inner,
                                 int32_t /*outter*/, bool /*isReuseSource*/, bool /*isInitIndex*/,
                                 TopKMode /*mode*/, bool /*isLargest*/, uint32_t /*dataTypeSize*/,
                                 EMU_RANGE) {
    evokernel_host::elementwise_work(inner, 16, maxValue, minValue);
    return true;
}

inline void GetArangeMaxMinTmpSize(EMU_RANGE) { maxValue = minValue = 0; }
inline void GetSiluTmpSize(const ge::Shape& /*srcShape*/, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                           EMU_RANGE) {
    maxValue = minValue = 0;
}
inline void GetSwishTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, EMU_RANGE) {
    GetSiluTmpSize(srcShape, typeSize, isReuseSource, maxValue, minValue);
}
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool /*isReuseSource*/, EMU_RANGE) {
    evokernel_host::elementwise_work(n, typeSize, maxValue, minValue);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t /*srcTypeSize*/, uint32_t accTypeSize,
                                 bool isReuseSource, EMU_RANGE) {
    GetSumMaxMinTmpSize(n, accTypeSize, isReuseSource, maxValue, minValue);
}
inline void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isLastAxis*/,
                                   bool /*isReuseSource*/, EMU_RANGE) {
    EMU_ELEMENTWISE;
}
inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/,
                                      const ge::Shape& /*srcShape*/, const ge::Shape& dstShape,
                                      uint32_t typeSize, bool /*isReuseSource*/, EMU_RANGE) {
    evokernel_host::elementwise_work(dstShape.GetShapeSize(), typeSize, maxValue, minValue);
}
inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/, EMU_RANGE,
                                    bool /*isBasicBlock*/ = false) {
    EMU_BY_ROWS;
    return srcShape.GetDimNum() == 3;
}
void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource, EMU_RANGE);
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,
                                      bool /*isReuseSource*/, bool /*isComputeRstd*/, bool /*isOnlyOutput*/,
                                      EMU_RANGE) {
    EMU_BY_ROWS;
}

#undef EMU_SOFTMAX_SIZES
#undef EMU_REDUCE_SIZES
#undef EMU_BOTH
#undef EMU_FACTOR
#undef EMU_SIZES
#undef EMU_BY_ROWS
#undef EMU_ELEMENTWISE
#undef EMU_RANGE

}  // namespace AscendC
