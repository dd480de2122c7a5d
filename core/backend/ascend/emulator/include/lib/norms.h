#pragma once

#include "emu/tensors.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/entry_points.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};
inline constexpr LayerNormConfig LNCFG_NORM = {};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_RMS_NORM(NAME, WORK, ...)                                                         \
    template <class T, bool isBasicBlock = false>                                             \
    EMU_CALL void NAME(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,        \
                       const LocalTensor<T>& gammaLocal, __VA_ARGS__ const T epsilon,         \
                       const RmsNormTiling& tiling) {                                         \
        using namespace evokernel_emu::library;                                               \
        normalise({Norm::Kind::Rms,                                                           \
                   {tiling.bLength * tiling.sLength, tiling.hLength, tiling.originalHLength}, \
                   static_cast<float>(epsilon),                                               \
                   WORK,                                                                      \
                   floating(dstLocal),                                                        \
                   operand(srcLocal),                                                         \
                   operand(gammaLocal)});                                                     \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_RMS_NORM, RmsNorm)
#undef EMU_RMS_NORM

#define EMU_LAYER_NORM(NAME, WORK, ...)                                                                      \
    template <class T, bool isReuseSource = false>                                                           \
    EMU_CALL void NAME(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                       \
                       const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,                   \
                       const LocalTensor<T>& gamma, const LocalTensor<T>& beta, __VA_ARGS__ const T epsilon, \
                       LayerNormTiling& tiling) {                                                            \
        using namespace evokernel_emu::library;                                                              \
        normalise({Norm::Kind::WithVariance,                                                                 \
                   {tiling.bLength * tiling.sLength, tiling.hLength, tiling.originalHLength},                \
                   static_cast<float>(epsilon),                                                              \
                   WORK,                                                                                     \
                   floating(output),                                                                         \
                   operand(inputX),                                                                          \
                   operand(gamma),                                                                           \
                   operand(beta),                                                                            \
                   operand(outputMean),                                                                      \
                   operand(outputVariance)});                                                                \
    }                                                                                                        \
    template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>      \
    EMU_CALL void NAME(const LocalTensor<T>& output, const LocalTensor<float>& outputMean,                   \
                       const LocalTensor<float>& outputRstd, const LocalTensor<T>& inputX,                   \
                       const LocalTensor<U>& gamma, const LocalTensor<U>& beta, const float epsilon,         \
                       __VA_ARGS__ const LayerNormPara& para, const LayerNormSeparateTiling& /*tiling*/) {   \
        using namespace evokernel_emu::library;                                                              \
        static_assert(sizeof(U) >= sizeof(T), "gamma and beta may not be less precise than the input");      \
        normalise({Norm::Kind::WithRstd,                                                                     \
                   {para.aLength, para.rLengthWithPadding, para.rLength},                                    \
                   epsilon,                                                                                  \
                   WORK,                                                                                     \
                   floating(output),                                                                         \
                   operand(inputX),                                                                          \
                   config.isNoGamma ? Operand{} : floating(gamma),                                           \
                   config.isNoBeta ? Operand{} : operand(beta),                                              \
                   operand(outputMean),                                                                      \
                   operand(outputRstd)});                                                                    \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_LAYER_NORM, LayerNorm)
#undef EMU_LAYER_NORM
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
