#pragma once

#include "graph/tensor.h"
#include "tiling/library_structs.h"
#include "tiling/work_sizes.h"

// Each call comes for the struct of the tiling macros, and for the plain one.
namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_TILING_CALLS(SPACE)                                                                              \
    void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,    \
                           SPACE::SoftMaxTiling& softmaxTiling);                                             \
    void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize, \
                              SPACE::LogSoftMaxTiling& softmaxTiling);                                       \
    void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2, \
                                  uint32_t localWorkSpaceSize, SPACE::SoftMaxTiling& softmaxFlashTiling,     \
                                  bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false);  \
    bool IsBasicBlockInSoftMax(SPACE::SoftMaxTiling& tiling, uint32_t dataTypeSize = 2);                     \
    bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,                    \
                              uint32_t stackBufferByteSize, uint32_t typeSize, SPACE::RmsNormTiling& tiling, \
                              bool isBasicBlock = false);                                                    \
    void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,    \
                                  bool isReuseSource, SPACE::LayerNormTiling& tiling);                       \
    void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,    \
                                  bool isReuseSource, bool isComputeRstd,                                    \
                                  SPACE::LayerNormSeparateTiling& tiling);
EMU_TILING_CALLS(::optiling)
EMU_TILING_CALLS(::AscendC::tiling)
#undef EMU_TILING_CALLS
// NOLINTEND(bugprone-macro-parentheses)

template <class Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           Tiling& tiling, bool /*isFront*/ = false) {
    SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}

/// The kernel's call takes its sizes from its other arguments here.
template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/, int32_t inner,
                    int32_t outter, int32_t k, uint32_t /*dataTypeSize*/, bool /*isInitIndex*/,
                    TopKMode /*mode*/, bool /*isLargest*/, Tiling& /*tiling*/) {
    return inner % 32 == 0 && outter > 0 && k > 0 && k <= inner;
}

/// The spelling before CANN 8.5.
inline void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, optiling::LayerNormTiling& tilling) {
    GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tilling);
}

}  // namespace AscendC
