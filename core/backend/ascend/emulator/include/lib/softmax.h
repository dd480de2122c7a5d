#pragma once

#include "emu/tensors.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/entry_points.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

}  // namespace AscendC

namespace evokernel_emu::library {

/// The shape that was passed wins over the tiling's, as the real call redoes a tiling that disagrees.
template <class Tiling>
EMU_CALL Rows rows_of(const AscendC::SoftMaxShapeInfo& shape, const Tiling& tiling) {
    if (shape.srcM == 0 || shape.srcK == 0) return {tiling.srcM, tiling.srcK, tiling.srcK};
    return {shape.oriSrcM, shape.srcK, shape.oriSrcK};
}

}  // namespace evokernel_emu::library

namespace AscendC {

// DATA and STATS are the element types of the rows and of their statistics: both T, or half and float.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_TILING_AND_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &softmaxShapeInfo = {}
#define EMU_START(KIND, IS_NZ, WORK)                                                                \
    EMU_LIB::Softmax::Kind::KIND, EMU_LIB::rows_of(softmaxShapeInfo, tiling), IS_NZ,                \
        config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC, WORK, EMU_LIB::floating(dstTensor), \
        EMU_LIB::operand(srcTensor)

#define EMU_WITH_STATS(NAME, KIND, DATA, STATS, WORK, ...)                                                 \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                           \
    EMU_CALL void NAME(const LocalTensor<DATA>& dstTensor, const LocalTensor<STATS>& sumTensor,            \
                       const LocalTensor<STATS>& maxTensor, const LocalTensor<DATA>& srcTensor,            \
                       __VA_ARGS__ EMU_TILING_AND_SHAPE) {                                                 \
        EMU_LIB::softmax({EMU_START(KIND, isDataFormatNZ, WORK), EMU_LIB::operand(sumTensor),              \
                          EMU_LIB::operand(maxTensor)});                                                   \
    }

#define EMU_FLASH(DATA, STATS, WORK, ...)                                                                    \
    template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,         \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                \
    EMU_CALL void SoftmaxFlashV2(const LocalTensor<DATA>& dstTensor, const LocalTensor<STATS>& expSumTensor, \
                                 const LocalTensor<STATS>& maxTensor, const LocalTensor<DATA>& srcTensor,    \
                                 const LocalTensor<DATA>& expMaxTensor,                                      \
                                 const LocalTensor<STATS>& inExpSumTensor,                                   \
                                 const LocalTensor<STATS>& inMaxTensor, __VA_ARGS__ EMU_TILING_AND_SHAPE) {  \
        using evokernel_emu::library::Operand, evokernel_emu::library::operand;                              \
        EMU_LIB::softmax({EMU_START(Flash, isDataFormatNZ, WORK), operand(expSumTensor), operand(maxTensor), \
                          isUpdate ? operand(inExpSumTensor) : Operand{},                                    \
                          isUpdate ? operand(inMaxTensor) : Operand{},                                       \
                          isUpdate ? operand(expMaxTensor) : Operand{}});                                    \
    }

#define EMU_SOFTMAX(NAME, WORK, ...)                                                     \
    EMU_WITH_STATS(NAME, Plain, T, T, WORK, __VA_ARGS__)                                 \
    EMU_WITH_STATS(NAME, Plain, half, float, WORK, __VA_ARGS__)                          \
    EMU_WITH_STATS(SimpleSoftMax, Simple, T, T, WORK, __VA_ARGS__)                       \
    EMU_WITH_STATS(SimpleSoftMax, Simple, half, float, WORK, __VA_ARGS__)                \
    EMU_FLASH(T, T, WORK, __VA_ARGS__)                                                   \
    EMU_FLASH(half, float, WORK, __VA_ARGS__)                                            \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false,            \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                         \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, \
                       __VA_ARGS__ EMU_TILING_AND_SHAPE) {                               \
        EMU_LIB::softmax({EMU_START(Plain, false, WORK)});                               \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_SOFTMAX, SoftMax)

template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
EMU_CALL void LogSoftMax(const LocalTensor<T>& dstTensor, const LocalTensor<T>& sumTensor,
                         const LocalTensor<T>& maxTensor, const LocalTensor<T>& srcTensor,
                         const LocalTensor<uint8_t>& sharedTmpBuffer, const LogSoftMaxTiling& tiling,
                         const SoftMaxShapeInfo& softmaxShapeInfo = {}) {
    constexpr auto config = SOFTMAX_DEFAULT_CFG;
    EMU_LIB::softmax({EMU_START(Log, isDataFormatNZ, EMU_LIB::operand(sharedTmpBuffer)),
                      EMU_LIB::operand(sumTensor), EMU_LIB::operand(maxTensor)});
}
template <class T, class U, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
EMU_CALL bool AdjustSoftMaxRes(const LocalTensor<T>& softMaxRes, const LocalTensor<U>& maxTensor,
                               const uint32_t from, const T to, const SoftMaxShapeInfo& shape) {
    if (isDataFormatNZ) evokernel_emu::lack("AdjustSoftMaxRes in the NZ format");
    return EMU_LIB::adjust_softmax({shape.srcM, shape.srcK, shape.srcK}, stepSizeMode != 0,
                                   EMU_LIB::floating(softMaxRes), EMU_LIB::floating(maxTensor), from,
                                   static_cast<float>(to));
}

// A kernel may work its tiling out itself. The calls here need only the shape.
EMU_CALL constexpr SoftMaxTiling SoftMaxTilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*typeSize*/,
                                                   uint32_t /*work*/) {
    return {.srcM = shape.srcM, .srcK = shape.srcK, .srcSize = shape.srcM * shape.srcK};
}
EMU_CALL constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t typeSize,
                                                          uint32_t /*statisticSize*/, uint32_t work,
                                                          bool /*isUpdate*/ = false,
                                                          bool /*isBasicBlock*/ = false,
                                                          bool /*isDataFormatNZ*/ = false,
                                                          bool /*isFlashOutputBrc*/ = false) {
    return SoftMaxTilingFunc(shape, typeSize, work);
}
EMU_CALL constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t typeSize,
                                                              uint32_t /*statisticSize*/, uint32_t work,
                                                              bool /*isUpdate*/ = false,
                                                              bool /*isBasicBlock*/ = false,
                                                              bool /*isDataFormatNZ*/ = false,
                                                              bool /*isFlashOutputBrc*/ = false) {
    return SoftMaxTilingFunc({srcM, srcK, srcM, srcK}, typeSize, work);
}
#undef EMU_SOFTMAX
#undef EMU_FLASH
#undef EMU_WITH_STATS
#undef EMU_START
#undef EMU_TILING_AND_SHAPE
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_SOFTMAX_GRAD(NAME, WORK, ...)                                                                    \
    template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>                              \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& gradTensor,                    \
                       const LocalTensor<T>& srcTensor, __VA_ARGS__ const SoftMaxTiling& tiling,             \
                       bool isFront = false, const SoftMaxShapeInfo& shape = {}) {                           \
        if (isDataFormatNZ) evokernel_emu::lack(#NAME " in the NZ format");                                  \
        EMU_LIB::softmax_gradient(EMU_LIB::rows_of(shape, tiling), isFront, WORK,                            \
                                  EMU_LIB::floating(dstTensor), EMU_LIB::operand(gradTensor),                \
                                  EMU_LIB::operand(srcTensor));                                              \
    }                                                                                                        \
    template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>                               \
    EMU_CALL void NAME##Front(const LocalTensor<T>& dstTensor, const LocalTensor<T>& gradTensor,             \
                              const LocalTensor<T>& srcTensor, __VA_ARGS__ const SoftMaxTiling& tiling,      \
                              const SoftMaxShapeInfo& shape = {}) {                                          \
        if (isDataFormatNZ) evokernel_emu::lack(#NAME "Front in the NZ format");                             \
        EMU_LIB::softmax_gradient(EMU_LIB::rows_of(shape, tiling), true, WORK, EMU_LIB::floating(dstTensor), \
                                  EMU_LIB::operand(gradTensor), EMU_LIB::operand(srcTensor));                \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_SOFTMAX_GRAD, SoftmaxGrad)
#undef EMU_SOFTMAX_GRAD
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
