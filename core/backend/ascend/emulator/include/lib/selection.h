#pragma once

#include "emu/tensors.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/entry_points.h"

// The calls that pick elements: by a mask of bytes, or the largest.
namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

/// `outter` rows of `inner`, of which the first `n` count.
struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_SELECT(NAME, FIRST, SECOND)                                                                \
    template <class T, class U, bool isReuseMask = true>                                               \
    EMU_CALL void NAME(const LocalTensor<T>& dst, FIRST src0, SECOND src1, const LocalTensor<U>& mask, \
                       const LocalTensor<uint8_t>& sharedTmpBuffer,                                    \
                       const SelectWithBytesMaskShapeInfo& info) {                                     \
        using namespace evokernel_emu::library;                                                        \
        select_by_bytes({info.firstAxis, info.srcLastAxis, info.srcLastAxis}, info.maskLastAxis,       \
                        operand(sharedTmpBuffer), floating(dst), operand(src0), operand(src1),         \
                        operand(mask));                                                                \
    }
EMU_SELECT(SelectWithBytesMask, const LocalTensor<T>&, T)
EMU_SELECT(SelectWithBytesMask, T, const LocalTensor<T>&)
EMU_SELECT(Select, const LocalTensor<T>&, T)
EMU_SELECT(Select, T, const LocalTensor<T>&)
#undef EMU_SELECT

#define EMU_TOP_K(NAME, WORK, ...)                                                                        \
    template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,       \
              TopKMode topkMode = TopKMode::TOPK_NORMAL>                                                  \
    EMU_CALL void NAME(const LocalTensor<T>& dstValueLocal, const LocalTensor<int32_t>& dstIndexLocal,    \
                       const LocalTensor<T>& srcLocal, const LocalTensor<int32_t>& srcIndexLocal,         \
                       const LocalTensor<bool>& finishLocal, __VA_ARGS__ const int32_t k,                 \
                       const TopkTiling& /*tiling*/, const TopKInfo& info, const bool isLargest = true) { \
        using namespace evokernel_emu::library;                                                           \
        if (topkMode != TopKMode::TOPK_NORMAL) evokernel_emu::lack("TopK in the mode TOPK_NSMALL");       \
        top_k({{static_cast<uint32_t>(info.outter), static_cast<uint32_t>(info.inner),                    \
                static_cast<uint32_t>(info.n)},                                                           \
               static_cast<uint32_t>(k),                                                                  \
               isLargest,                                                                                 \
               WORK,                                                                                      \
               floating(dstValueLocal),                                                                   \
               operand(dstIndexLocal),                                                                    \
               operand(srcLocal),                                                                         \
               isInitIndex ? operand(srcIndexLocal) : Operand{},                                          \
               isHasfinish ? operand(finishLocal) : Operand{}});                                          \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_TOP_K, TopK)
#undef EMU_TOP_K
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
