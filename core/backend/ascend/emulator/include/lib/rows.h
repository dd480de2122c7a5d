#pragma once

#include "emu/tensors.h"
#include "lib/entry_points.h"

// Reductions, scans and broadcasts of a tile of rows.
namespace AscendC {

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

/// R is the axis that is reduced, and A the one that stays.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_SUM_BODY(NAME, WORK)                                   \
    EMU_LIB::reduce_rows({#NAME,                                   \
                          EMU_LIB::Fold::NAME,                     \
                          {params.outter, params.inner, params.n}, \
                          true,                                    \
                          false,                                   \
                          WORK,                                    \
                          EMU_LIB::floating(dstTensor),            \
                          EMU_LIB::operand(srcTensor)})
#define EMU_SUM(NAME, WORK, ...)                                                                      \
    template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false> \
    EMU_CALL void Sum(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,               \
                      __VA_ARGS__ const SumParams& params) {                                          \
        EMU_SUM_BODY(Sum, WORK);                                                                      \
    }                                                                                                 \
    template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,      \
              int32_t reduceDim = -1>                                                                 \
    EMU_CALL void Mean(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,              \
                       __VA_ARGS__ const MeanParams& params) {                                        \
        EMU_SUM_BODY(Mean, WORK);                                                                     \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_SUM, )
#undef EMU_SUM
#undef EMU_SUM_BODY

#define EMU_PATTERN(FOLD, WORK, ...)                                                                     \
    template <class T, class pattern, bool isReuseSource = false>                                        \
    EMU_CALL void Reduce##FOLD(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,         \
                               __VA_ARGS__ const uint32_t srcShape[], bool /*srcInnerPad*/) {            \
        using namespace evokernel_emu::library;                                                          \
        constexpr Fold kFold = Fold::FOLD;                                                               \
        static_assert(__is_same(T, float) ||                                                             \
                          (__is_same(T, half) && (kFold == Fold::Max || kFold == Fold::Min)) ||          \
                          (__is_same(T, uint8_t) && (kFold == Fold::Any || kFold == Fold::All)),         \
                      "on Atlas A2 a pattern reduction takes float; Max and Min also half, and Any and " \
                      "All also uint8_t");                                                               \
        static_assert(evokernel_emu::kIsOneOf<pattern, Pattern::Reduce::AR, Pattern::Reduce::RA>);       \
        constexpr uint32_t kBlock = 32 / sizeof(T);                                                      \
        reduce_rows({"Reduce" #FOLD,                                                                     \
                     kFold,                                                                              \
                     {srcShape[0], (srcShape[1] + kBlock - 1) / kBlock * kBlock, srcShape[1]},           \
                     __is_same(pattern, Pattern::Reduce::AR),                                            \
                     isReuseSource,                                                                      \
                     WORK,                                                                               \
                     operand(dstTensor),                                                                 \
                     operand(srcTensor)});                                                               \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, Sum)
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, Mean)
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, Max)
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, Min)
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, Prod)
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, Any)
EMU_WITH_AND_WITHOUT_WORK(EMU_PATTERN, All)
#undef EMU_PATTERN

// These two take their work buffer by a reference that is not const.
#define EMU_CUMSUM(WORK, ...)                                                                            \
    template <class T, const CumSumConfig& config = defaultCumSumConfig>                                 \
    EMU_CALL void CumSum(LocalTensor<T>& dstTensor, LocalTensor<T>& lastRowTensor,                       \
                         const LocalTensor<T>& srcTensor, __VA_ARGS__ const CumSumInfo& cumSumInfo) {    \
        using namespace evokernel_emu::library;                                                          \
        cumulative_sum({cumSumInfo.outter, cumSumInfo.inner, cumSumInfo.inner}, config.isLastAxis, WORK, \
                       floating(dstTensor), config.outputLastRow ? operand(lastRowTensor) : Operand{},   \
                       operand(srcTensor));                                                              \
    }
EMU_CUMSUM({}, )
EMU_CUMSUM(operand(sharedTmpBuffer), LocalTensor<uint8_t>& sharedTmpBuffer, )
#undef EMU_CUMSUM

#define EMU_BROADCAST(NAME, WORK, ...)                                                                       \
    template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                                \
    EMU_CALL void NAME(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,                       \
                       const uint32_t dstShape[dim], const uint32_t srcShape[dim] __VA_ARGS__) {             \
        static_assert(sizeof(T) <= 4, "on Atlas A2 Broadcast takes no 64-bit type");                         \
        static_assert((dim == 1 || dim == 2) && (axis == 0 || axis == 1), "dim is 1 or 2, and axis 0 or 1"); \
        using namespace evokernel_emu::library;                                                              \
        broadcast(dim, axis, WORK, operand(dstLocal), dstShape, operand(srcLocal), srcShape);                \
    }
EMU_BROADCAST(Broadcast, {}, )
EMU_BROADCAST(Broadcast, operand(sharedTmpBuffer), , LocalTensor<uint8_t>& sharedTmpBuffer)
EMU_BROADCAST(BroadCast, {}, )  // its older spelling
EMU_BROADCAST(BroadCast, operand(sharedTmpBuffer), , LocalTensor<uint8_t>& sharedTmpBuffer)
#undef EMU_BROADCAST
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
