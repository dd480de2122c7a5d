#pragma once

#include "emu/tensors.h"
#include "lib/entry_points.h"

namespace AscendC {

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

/// `m` rows of `n`, of which the first `calCount` count.
struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

}  // namespace AscendC

namespace evokernel_emu::library {

template <class T, class Scale, class Offset>
EMU_CALL void quantise(const Operand& work, const AscendC::LocalTensor<int8_t>& dst,
                       const AscendC::LocalTensor<T>& src, const Scale& scale, const Offset& offset,
                       uint32_t columns, uint32_t count) {
    scale_columns({"AscendQuant",
                   {columns == 0 ? 0 : count / columns, columns, columns},
                   columns,
                   work,
                   operand(dst),
                   floating(src),
                   operand(scale),
                   operand(offset)});
}

template <class T, class Scale>
EMU_CALL void dequantise(const Operand& work, const AscendC::LocalTensor<T>& dst,
                         const AscendC::LocalTensor<int32_t>& src, const Scale& scale,
                         const AscendC::DequantParams& shape) {
    if (operand(scale).type == Type::Uint64) lack("AscendDequant with packed scales");
    constexpr uint32_t kBlock = 32 / sizeof(T);
    scale_columns({"AscendDequant",
                   {shape.m, shape.n, shape.calCount},
                   (shape.n + kBlock - 1) / kBlock * kBlock,
                   work,
                   operand(dst),
                   operand(src),
                   operand(scale)});
}

}  // namespace evokernel_emu::library

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_QUANT(WORK, COLUMNS, COUNT, ...)                                                            \
    template <class T, bool isReuseSource = false>                                                      \
    EMU_CALL void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, __VA_ARGS__) { \
        EMU_LIB::quantise(WORK, dst, src, scale, offset, COLUMNS, COUNT);                               \
    }
#define EMU_QUANTS(NAME, WORK, ...)                                                                          \
    EMU_QUANT(WORK, count, count, __VA_ARGS__ const float scale, const float offset, const uint32_t count)   \
    EMU_QUANT(WORK, src.GetSize(), src.GetSize(), __VA_ARGS__ const float scale, const float offset)         \
    EMU_QUANT(WORK, scales, count, __VA_ARGS__ const LocalTensor<T>& scale, const T offset,                  \
              const uint32_t scales, const uint32_t count)                                                   \
    EMU_QUANT(WORK, scales, count, __VA_ARGS__ const LocalTensor<T>& scale, const LocalTensor<T>& offset,    \
              const uint32_t scales, const uint32_t /*offsets*/, const uint32_t count)                       \
    EMU_QUANT(WORK, scale.GetSize(), src.GetSize(), __VA_ARGS__ const LocalTensor<T>& scale, const T offset) \
    EMU_QUANT(WORK, scale.GetSize(), src.GetSize(), __VA_ARGS__ const LocalTensor<T>& scale,                 \
              const LocalTensor<T>& offset)
EMU_WITH_AND_WITHOUT_WORK(EMU_QUANTS, )
#undef EMU_QUANTS
#undef EMU_QUANT

#define EMU_DEQUANT(WORK, SCALE, ...)                                                                       \
    template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>            \
    EMU_CALL void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, SCALE scale, \
                                __VA_ARGS__ DequantParams params) {                                         \
        EMU_LIB::dequantise(WORK, dst, src, scale, params);                                                 \
    }
#define EMU_DEQUANTS(NAME, WORK, ...)                          \
    EMU_DEQUANT(WORK, const LocalTensor<scaleT>&, __VA_ARGS__) \
    EMU_DEQUANT(WORK, const scaleT, __VA_ARGS__)
EMU_WITH_AND_WITHOUT_WORK(EMU_DEQUANTS, )
#undef EMU_DEQUANTS
#undef EMU_DEQUANT
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
