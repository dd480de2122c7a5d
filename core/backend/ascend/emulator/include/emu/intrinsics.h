#pragma once

#include "emu/arithmetic.h"
#include "emu/casts.h"
#include "emu/events.h"
#include "emu/rearrangements.h"
#include "emu/reductions.h"
#include "emu/scalars.h"
#include "emu/system.h"

// The compiler's built-ins, on which Ascend C is written. They take raw pointers, and the mask as it stands.

namespace evokernel_emu {

template <class T>
EMU_CALL AscendC::LocalTensor<T> raw(const T* pointer) {
    return {place_of(pointer), AscendC::TPosition::VECCALC};
}

template <class T = uint8_t>
EMU_CALL AscendC::GlobalTensor<T> raw_global(const void* pointer) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<T*>(const_cast<void*>(pointer)));
    return tensor;
}

EMU_CALL AscendC::LocalTensor<uint8_t> raw_bytes(const void* pointer) {
    return raw(static_cast<const uint8_t*>(pointer));
}

}  // namespace evokernel_emu

EMU_CALL void set_mask_norm() { AscendC::SetMaskNorm(); }
EMU_CALL void set_mask_count() { AscendC::SetMaskCount(); }
EMU_CALL void set_vector_mask(uint64_t high, uint64_t low) { evokernel_emu::set_mask(high, low); }
EMU_CALL void set_atomic_none() { AscendC::SetAtomicNone(); }
EMU_CALL int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
EMU_CALL int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
EMU_CALL void icache_preload(int64_t /*length*/) {}
EMU_CALL void set_ffts_base_addr(uint64_t /*address*/) {}

/// Bits 4 and 5 of `message` hold the mode, and bits 8 to 11 the flag.
EMU_CALL void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
    evokernel_emu::set_cross_core_flag(static_cast<int>(message >> 4 & 3), evokernel_emu::pipe_of(pipe),
                                       static_cast<int>(message >> 8 & 15));
}
EMU_CALL void wait_flag_dev(int64_t flag) { evokernel_emu::wait_cross_core_flag(static_cast<int>(flag)); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_RAW_BINARY(NAME, CALL)                                                                     \
    template <class T>                                                                                 \
    EMU_CALL void NAME(T* dst, T* src0, T* src1, uint8_t repeat, uint8_t dstBlock, uint8_t src0Block,  \
                       uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat) { \
        using evokernel_emu::raw;                                                                      \
        AscendC::CALL<T, false>(raw(dst), raw(src0), raw(src1), AscendC::MASK_PLACEHOLDER, repeat,     \
                                {dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat});  \
    }
EMU_RAW_BINARY(vadd, Add)
EMU_RAW_BINARY(vsub, Sub)
EMU_RAW_BINARY(vmul, Mul)
EMU_RAW_BINARY(vdiv, Div)
EMU_RAW_BINARY(vmax, Max)
EMU_RAW_BINARY(vmin, Min)
EMU_RAW_BINARY(vand, And)
EMU_RAW_BINARY(vor, Or)

#define EMU_RAW_STRIDES \
    uint8_t repeat, uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat
#define EMU_RAW_REPEATS \
    AscendC::MASK_PLACEHOLDER, repeat, { dstBlock, srcBlock, dstRepeat, srcRepeat }
#define EMU_RAW_UNARY(NAME, CALL)                                                                   \
    template <class T>                                                                              \
    EMU_CALL void NAME(T* dst, T* src, EMU_RAW_STRIDES) {                                           \
        AscendC::CALL<T, false>(evokernel_emu::raw(dst), evokernel_emu::raw(src), EMU_RAW_REPEATS); \
    }
EMU_RAW_UNARY(vabs, Abs)
EMU_RAW_UNARY(vexp, Exp)
EMU_RAW_UNARY(vln, Ln)
EMU_RAW_UNARY(vsqrt, Sqrt)
EMU_RAW_UNARY(vrsqrt, Rsqrt)
EMU_RAW_UNARY(vrec, Reciprocal)
EMU_RAW_UNARY(vrelu, Relu)

#define EMU_RAW_SCALAR(NAME, CALL)                                                                          \
    template <class T>                                                                                      \
    EMU_CALL void NAME(T* dst, T* src, std::type_identity_t<T> scalar, EMU_RAW_STRIDES) {                   \
        AscendC::CALL<T, false>(evokernel_emu::raw(dst), evokernel_emu::raw(src), scalar, EMU_RAW_REPEATS); \
    }
EMU_RAW_SCALAR(vadds, Adds)
EMU_RAW_SCALAR(vmuls, Muls)
EMU_RAW_SCALAR(vmaxs, Maxs)
EMU_RAW_SCALAR(vmins, Mins)

#define EMU_RAW_CAST(NAME, TO, FROM, MODE)                                               \
    template <class = void>                                                              \
    EMU_CALL void NAME(TO* dst, FROM* src, EMU_RAW_STRIDES) {                            \
        AscendC::Cast<TO, FROM, false>(evokernel_emu::raw(dst), evokernel_emu::raw(src), \
                                       AscendC::RoundMode::MODE, EMU_RAW_REPEATS);       \
    }
EMU_RAW_CAST(vconv_f162f32, float, half, CAST_NONE)
EMU_RAW_CAST(vconv_bf162f32, float, bfloat16_t, CAST_NONE)
EMU_RAW_CAST(vconv_s322f32, float, int32_t, CAST_NONE)
EMU_RAW_CAST(vconv_f322f16, half, float, CAST_NONE)
EMU_RAW_CAST(vconv_f322f16r, half, float, CAST_RINT)
EMU_RAW_CAST(vconv_f322bf16r, bfloat16_t, float, CAST_RINT)

#define EMU_RAW_REDUCE(NAME, CALL)                                                                      \
    template <class T>                                                                                  \
    EMU_CALL void NAME(T* dst, T* src, uint8_t repeat, uint16_t dstRepeat, uint16_t srcBlock,           \
                       uint16_t srcRepeat) {                                                            \
        AscendC::CALL<T, false>(evokernel_emu::raw(dst), evokernel_emu::raw(src), repeat, 0, dstRepeat, \
                                srcBlock, srcRepeat);                                                   \
    }
EMU_RAW_REDUCE(vcgadd, BlockReduceSum)
EMU_RAW_REDUCE(vcgmax, BlockReduceMax)
EMU_RAW_REDUCE(vcgmin, BlockReduceMin)
EMU_RAW_REDUCE(vcpadd, PairReduceSum)

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
#define EMU_RAW_EXTREME(NAME, CALL)                                                                     \
    template <class T>                                                                                  \
    EMU_CALL void NAME(T* dst, T* src, uint8_t repeat, uint16_t dstRepeat, uint16_t srcBlock,           \
                       uint16_t srcRepeat, Order_t order) {                                             \
        AscendC::CALL<T, false>(evokernel_emu::raw(dst), evokernel_emu::raw(src), 0, repeat, dstRepeat, \
                                srcBlock, srcRepeat, static_cast<AscendC::ReduceOrder>(order));         \
    }
EMU_RAW_EXTREME(vcmax, WholeReduceMax)
EMU_RAW_EXTREME(vcmin, WholeReduceMin)
// NOLINTEND(bugprone-macro-parentheses)

/// With `accumulates`, the total goes to the register that get_acc_val reads, and `dst` is not used.
template <class T>
EMU_CALL void vcadd(std::type_identity_t<T>* dst, T* src, uint8_t repeat, uint16_t dstRepeat,
                    uint16_t srcBlock, uint16_t srcRepeat, bool accumulates) {
    using namespace evokernel_emu;
    if (!accumulates)
        return AscendC::WholeReduceSum<T, false>(raw(dst), raw(src), 0, repeat, dstRepeat, srcBlock,
                                                 srcRepeat);
    accumulate(
        reduction("vcadd", masked(false, uint64_t{0}, repeat), raw(src), raw(src), 1, srcBlock, srcRepeat));
}

/// The bits of a float.
EMU_CALL int64_t get_acc_val() { return __builtin_bit_cast(uint32_t, evokernel_emu::last_sum()); }

template <class T>
EMU_CALL void vector_dup(T* dst, std::type_identity_t<T> scalar, uint8_t repeat, uint16_t dstBlock,
                         uint16_t /*srcBlock*/, uint8_t dstRepeat, uint8_t /*srcRepeat*/) {
    AscendC::Duplicate<T, false>(evokernel_emu::raw(dst), scalar, AscendC::MASK_PLACEHOLDER, repeat, dstBlock,
                                 dstRepeat);
}

template <class T>
EMU_CALL void vbrcb(T* dst, T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeat) {
    AscendC::Brcb(evokernel_emu::raw(dst), evokernel_emu::raw(src), repeat, {dstBlock, dstRepeat});
}

template <class T>
EMU_CALL void vtranspose(T* dst, T* src) {
    AscendC::Transpose(evokernel_emu::raw(dst), evokernel_emu::raw(src));
}

#define EMU_RAW_COPY(NAME, TO, FROM)                                                                \
    EMU_CALL void NAME(void* dst, const void* src, uint8_t /*sid*/, uint16_t rows, uint16_t blocks, \
                       uint16_t srcGap, uint16_t dstGap) {                                          \
        AscendC::DataCopy(evokernel_emu::TO(dst), evokernel_emu::FROM(src),                         \
                          AscendC::DataCopyParams(rows, blocks, srcGap, dstGap));                   \
    }
EMU_RAW_COPY(copy_ubuf_to_ubuf, raw_bytes, raw_bytes)
EMU_RAW_COPY(copy_gm_to_ubuf, raw_bytes, raw_global)
EMU_RAW_COPY(copy_ubuf_to_gm, raw_global, raw_bytes)

#define EMU_RAW_PADDED_COPIES(BITS)                                                                         \
    EMU_CALL void copy_gm_to_ubuf_align_b##BITS(void* dst, const void* src, uint8_t /*sid*/, uint16_t rows, \
                                                uint32_t bytes, uint8_t left, uint8_t right,                \
                                                uint32_t srcGap, uint32_t dstGap) {                         \
        using T = uint##BITS##_t;                                                                           \
        AscendC::DataCopyPad(evokernel_emu::raw(static_cast<T*>(dst)), evokernel_emu::raw_global<T>(src),   \
                             AscendC::DataCopyExtParams(rows, bytes, srcGap, dstGap, 0),                    \
                             AscendC::DataCopyPadExtParams<T>(false, left, right, 0));                      \
    }                                                                                                       \
    EMU_CALL void copy_ubuf_to_gm_align_b##BITS(void* dst, const void* src, uint8_t /*sid*/, uint16_t rows, \
                                                uint32_t bytes, uint8_t /*left*/, uint8_t /*right*/,        \
                                                uint32_t srcGap, uint32_t dstGap) {                         \
        AscendC::DataCopyPad(evokernel_emu::raw_global(dst), evokernel_emu::raw_bytes(src),                 \
                             AscendC::DataCopyExtParams(rows, bytes, srcGap, dstGap, 0));                   \
    }
EMU_RAW_PADDED_COPIES(8)
EMU_RAW_PADDED_COPIES(16)
EMU_RAW_PADDED_COPIES(32)

#define TRACE_START(...)
#define TRACE_STOP(...)

EMU_CALL int64_t clz(uint64_t value) { return AscendC::ScalarCountLeadingZero(value); }
EMU_CALL int64_t bcnt0(uint64_t value) { return AscendC::ScalarGetCountOfValue<0>(value); }
EMU_CALL int64_t bcnt1(uint64_t value) { return AscendC::ScalarGetCountOfValue<1>(value); }
EMU_CALL int64_t sff0(uint64_t value) { return AscendC::ScalarGetSFFValue<0>(value); }
EMU_CALL int64_t sff1(uint64_t value) { return AscendC::ScalarGetSFFValue<1>(value); }

// Eight registers of eight addresses each. A transposition takes two in a row for each side.
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

EMU_CALL void set_va_reg_sb(ub_addr8_t name, const uint64_t* addresses) {
    for (int i = 0; i < 8; ++i) evokernel_emu::address_registers()[8 * name + i] = addresses[i];
}

#define EMU_RAW_TRANSPOSE(NAME, TYPE)                                                      \
    EMU_CALL void NAME(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dstStride, \
                       uint16_t srcStride) {                                               \
        uint64_t* all = evokernel_emu::address_registers();                                \
        AscendC::TransDataTo5HD<TYPE>(all + int64_t{8} * dst, all + int64_t{8} * src,      \
                                      {false, false, repeat, dstStride, srcStride});       \
    }
EMU_RAW_TRANSPOSE(scatter_vnchwconv_b16, uint16_t)
EMU_RAW_TRANSPOSE(scatter_vnchwconv_b32, uint32_t)
