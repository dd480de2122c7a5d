#pragma once

#include "emu/tensors.h"
#include "lib/entry_points.h"

namespace evokernel_emu::library {

template <class T>
EMU_CALL Operand raised(const AscendC::LocalTensor<T>& tensor) {
    static_assert(kIsOneOf<T, Half, float, int32_t>, "on Atlas A2 Power takes half, float or int32_t");
    return operand(tensor);
}

template <class T>
EMU_CALL Operand integral(const AscendC::LocalTensor<T>& tensor) {
    static_assert(kIsOneOf<T, int16_t, uint16_t>, "on Atlas A2 this call takes int16_t or uint16_t");
    return operand(tensor);
}

}  // namespace evokernel_emu::library

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_COUNTED(NAME, WORK, ...)                                                           \
    template <class T, bool isReuseSource = false>                                             \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,       \
                       __VA_ARGS__ const uint32_t calCount) {                                  \
        EMU_LIB::apply({EMU_LIB::Function::NAME, calCount, WORK, EMU_LIB::floating(dstTensor), \
                        EMU_LIB::operand(srcTensor)});                                         \
    }
#define EMU_WHOLE(NAME)                                                                    \
    template <class T, bool isReuseSource = false>                                         \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor) { \
        NAME<T>(dstTensor, srcTensor, srcTensor.GetSize());                                \
    }
#define EMU_FOUR_FORMS(NAME)                                                             \
    EMU_WITH_AND_WITHOUT_WORK(EMU_COUNTED, NAME)                                         \
    EMU_WHOLE(NAME)                                                                      \
    template <class T, bool isReuseSource = false>                                       \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, \
                       const LocalTensor<uint8_t>& sharedTmpBuffer) {                    \
        NAME<T>(dstTensor, srcTensor, sharedTmpBuffer, srcTensor.GetSize());             \
    }
EMU_FOUR_FORMS(Tanh)
EMU_FOUR_FORMS(Sinh)
EMU_FOUR_FORMS(Cosh)
EMU_FOUR_FORMS(Asinh)
EMU_FOUR_FORMS(Acosh)
EMU_FOUR_FORMS(Atanh)
EMU_FOUR_FORMS(Sin)
EMU_FOUR_FORMS(Cos)
EMU_FOUR_FORMS(Tan)
EMU_FOUR_FORMS(Asin)
EMU_FOUR_FORMS(Acos)
EMU_FOUR_FORMS(Atan)
EMU_FOUR_FORMS(Erf)
EMU_FOUR_FORMS(Erfc)
EMU_FOUR_FORMS(Log2)
EMU_FOUR_FORMS(Trunc)
EMU_FOUR_FORMS(Frac)
EMU_FOUR_FORMS(Sign)
EMU_FOUR_FORMS(Sigmoid)
EMU_WITH_AND_WITHOUT_WORK(EMU_COUNTED, Floor)
EMU_WITH_AND_WITHOUT_WORK(EMU_COUNTED, Ceil)
EMU_WITH_AND_WITHOUT_WORK(EMU_COUNTED, Round)
EMU_WITH_AND_WITHOUT_WORK(EMU_COUNTED, Lgamma)
EMU_COUNTED(Log, {}, )
EMU_WHOLE(Log)
EMU_COUNTED(Log10, {}, )
EMU_WHOLE(Log10)
#undef EMU_FOUR_FORMS
#undef EMU_WHOLE
#undef EMU_COUNTED

#define EMU_DIGAMMA(WORK, ...)                                                                    \
    template <class T, bool isReuseSource = false>                                                \
    EMU_CALL void Digamma(LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,             \
                          __VA_ARGS__ const uint32_t calCount) {                                  \
        EMU_LIB::apply({EMU_LIB::Function::Digamma, calCount, WORK, EMU_LIB::floating(dstTensor), \
                        EMU_LIB::operand(srcTensor)});                                            \
    }
EMU_DIGAMMA({}, )
EMU_DIGAMMA(EMU_LIB::operand(tmp), LocalTensor<uint8_t>& tmp, )
#undef EMU_DIGAMMA

#define EMU_TAYLOR(NAME, WORK, ...)                                                    \
    template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>          \
    EMU_CALL void NAME(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, \
                       __VA_ARGS__ const uint32_t calCount) {                          \
        EMU_LIB::apply({EMU_LIB::Function::NAME,                                       \
                        calCount,                                                      \
                        WORK,                                                          \
                        EMU_LIB::floating(dstLocal),                                   \
                        EMU_LIB::operand(srcLocal),                                    \
                        {},                                                            \
                        taylorExpandLevel});                                           \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_TAYLOR, Exp)
#undef EMU_TAYLOR

#define EMU_CLAMP(NAME, WORK, ...)                                                             \
    template <class T, bool isReuseSource = false>                                             \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,       \
                       __VA_ARGS__ const T scalar, const uint32_t calCount) {                  \
        EMU_LIB::apply({EMU_LIB::Function::NAME, calCount, WORK, EMU_LIB::floating(dstTensor), \
                        EMU_LIB::operand(srcTensor), EMU_LIB::operand(scalar)});               \
    }
EMU_WITH_AND_WITHOUT_WORK(EMU_CLAMP, ClampMax)
EMU_WITH_AND_WITHOUT_WORK(EMU_CLAMP, ClampMin)
#undef EMU_CLAMP

// The four forms of a call with two sources. CHECKED takes the result, and SIZED has a size.
#define EMU_TWO_SOURCES(NAME, FIRST, SECOND, SIZED, CHECKED)                                     \
    template <class T, bool isReuseSource = false>                                               \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const FIRST& src0, const SECOND& src1,   \
                       const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount) {         \
        EMU_OF(CHECKED, NAME, calCount, EMU_LIB::operand(sharedTmpBuffer));                      \
    }                                                                                            \
    template <class T, bool isReuseSource = false>                                               \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const FIRST& src0, const SECOND& src1,   \
                       const LocalTensor<uint8_t>& sharedTmpBuffer) {                            \
        EMU_OF(CHECKED, NAME, SIZED.GetSize(), EMU_LIB::operand(sharedTmpBuffer));               \
    }                                                                                            \
    template <class T, bool isReuseSource = false>                                               \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const FIRST& src0, const SECOND& src1,   \
                       uint32_t calCount) {                                                      \
        EMU_OF(CHECKED, NAME, calCount, {});                                                     \
    }                                                                                            \
    template <class T, bool isReuseSource = false>                                               \
    EMU_CALL void NAME(const LocalTensor<T>& dstTensor, const FIRST& src0, const SECOND& src1) { \
        EMU_OF(CHECKED, NAME, SIZED.GetSize(), {});                                              \
    }
#define EMU_OF(CHECKED, NAME, COUNT, WORK)                                             \
    EMU_LIB::apply({EMU_LIB::Function::NAME, COUNT, WORK, EMU_LIB::CHECKED(dstTensor), \
                    EMU_LIB::operand(src0), EMU_LIB::operand(src1)})
EMU_TWO_SOURCES(Fmod, LocalTensor<T>, LocalTensor<T>, src0, floating)
EMU_TWO_SOURCES(GeGLU, LocalTensor<T>, LocalTensor<T>, src0, floating)
EMU_TWO_SOURCES(Xor, LocalTensor<T>, LocalTensor<T>, src0, integral)
EMU_TWO_SOURCES(Power, LocalTensor<T>, LocalTensor<T>, src0, raised)
EMU_TWO_SOURCES(Power, LocalTensor<T>, T, src0, raised)
EMU_TWO_SOURCES(Power, T, LocalTensor<T>, src1, raised)
#undef EMU_OF
#undef EMU_TWO_SOURCES
// NOLINTEND(bugprone-macro-parentheses)

template <class T, class U, bool isReuseSource = false>
EMU_CALL void Axpy(const LocalTensor<T>& dstTensor, const LocalTensor<U>& srcTensor, const U scalarValue,
                   const LocalTensor<uint8_t>& sharedTmpBuffer, const uint32_t calCount) {
    static_assert(sizeof(T) >= sizeof(U), "Axpy cannot add float to half");
    EMU_LIB::apply({EMU_LIB::Function::Axpy, calCount, EMU_LIB::operand(sharedTmpBuffer),
                    EMU_LIB::floating(dstTensor), EMU_LIB::floating(srcTensor), EMU_LIB::operand(dstTensor),
                    static_cast<float>(scalarValue)});
}

template <class T>
EMU_CALL void Arange(const LocalTensor<T>& dst, const T firstValue, const T diffValue, const int32_t count) {
    static_assert(evokernel_emu::kIsOneOf<T, half, float, int16_t, int32_t>,
                  "on Atlas A2 this call takes half, float, int16_t or int32_t");
    EMU_LIB::arange(EMU_LIB::operand(dst), static_cast<double>(firstValue), static_cast<double>(diffValue),
                    count);
}

/// Arange's name before CANN 8.5.
template <class T>
EMU_CALL void ArithProgression(const LocalTensor<T>& dst, const T firstValue, const T diffValue,
                               const int32_t count) {
    Arange(dst, firstValue, diffValue, count);
}

}  // namespace AscendC
