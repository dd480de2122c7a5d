#pragma once

#include "emu/tensors.h"
#include "lib/entry_points.h"

// Sigmoid and GeGLU have the forms of the maths calls, and are with them.
namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_GELU(NAME, WORK, ...)                                                             \
    template <class T, bool highPrecision = false, bool highPerformance = false>              \
    EMU_CALL void NAME(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,        \
                       __VA_ARGS__ const uint32_t dataSize) {                                 \
        EMU_LIB::apply({EMU_LIB::Function::NAME, dataSize, WORK, EMU_LIB::floating(dstLocal), \
                        EMU_LIB::operand(srcLocal)});                                         \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_GELU, Gelu)
EMU_WITH_AND_WITHOUT_WORK(EMU_GELU, FasterGelu)
EMU_WITH_AND_WITHOUT_WORK(EMU_GELU, FasterGeluV2)
#undef EMU_GELU

#define EMU_REGLU(NAME, WORK, ...)                                                              \
    template <class T, bool isReuseSource = false>                                              \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor0,       \
                       const LocalTensor<T>& srcTensor1, __VA_ARGS__ const uint32_t calCount) { \
        static_assert(evokernel_emu::kIsOneOf<T, half, bfloat16_t, float>,                      \
                      "on Atlas A2 ReGlu takes half, bfloat16_t or float");                     \
        EMU_LIB::apply({EMU_LIB::Function::NAME, calCount, WORK, EMU_LIB::operand(dstTensor),   \
                        EMU_LIB::operand(srcTensor0), EMU_LIB::operand(srcTensor1)});           \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_REGLU, ReGlu)
#undef EMU_REGLU

#define EMU_SWIGLU(NAME, WORK, ...)                                                                \
    template <class T, bool isReuseSource = false>                                                 \
    EMU_CALL void NAME(LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor0,                \
                       const LocalTensor<T>& srcTensor1, const float& scalarValue,                 \
                       __VA_ARGS__ const uint32_t calCount) {                                      \
        EMU_LIB::apply({EMU_LIB::Function::NAME, calCount, WORK, EMU_LIB::floating(dstTensor),     \
                        EMU_LIB::operand(srcTensor0), EMU_LIB::operand(srcTensor1), scalarValue}); \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_SWIGLU, SwiGLU)
#undef EMU_SWIGLU
// NOLINTEND(bugprone-macro-parentheses)

template <class T, bool isReuseSource = false>
EMU_CALL void SwiGLU(LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor0,
                     const LocalTensor<T>& srcTensor1, const float& scalarValue,
                     const LocalTensor<uint8_t>& sharedTmpBuffer) {
    SwiGLU<T>(dstTensor, srcTensor0, srcTensor1, scalarValue, sharedTmpBuffer, srcTensor0.GetSize());
}

template <class T, bool isReuseSource = false>
EMU_CALL void SwiGLU(LocalTensor<T>& dstTensor, LocalTensor<T>& srcTensor0, LocalTensor<T>& srcTensor1,
                     const float& scalarValue) {
    SwiGLU<T>(dstTensor, srcTensor0, srcTensor1, scalarValue, srcTensor0.GetSize());
}

template <class T, bool isReuseSource = false>
EMU_CALL void Silu(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, uint32_t dataSize) {
    EMU_LIB::apply(
        {EMU_LIB::Function::Silu, dataSize, {}, EMU_LIB::floating(dstLocal), EMU_LIB::operand(srcLocal)});
}

template <class T, bool isReuseSource = false>
EMU_CALL void Swish(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, uint32_t dataSize,
                    const T scalarValue) {
    EMU_LIB::apply({EMU_LIB::Function::Swish,
                    dataSize,
                    {},
                    EMU_LIB::floating(dstLocal),
                    EMU_LIB::operand(srcLocal),
                    EMU_LIB::operand(scalarValue)});
}

}  // namespace AscendC
