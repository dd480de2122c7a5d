#pragma once

#include "emu/tensors.h"

namespace AscendC {

/// For DataCopy, lengths and gaps are in 32-byte blocks. DataCopyPad reads it as it does DataCopyExtParams.
struct DataCopyParams {
    DataCopyParams() = default;
    EMU_CALL DataCopyParams(const uint16_t count, const uint16_t len, const uint16_t srcStrideIn,
                            const uint16_t dstStrideIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

/// The length, and the gap in global memory, are in bytes; the gap in the unified buffer is in blocks.
struct DataCopyExtParams {
    DataCopyExtParams() = default;
    EMU_CALL DataCopyExtParams(const uint16_t count, const uint32_t len, const uint32_t srcStrideIn,
                               const uint32_t dstStrideIn, const uint32_t rsvIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn), rsv(rsvIn) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    uint32_t srcStride = 0;
    uint32_t dstStride = 0;
    uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() = default;
    EMU_CALL DataCopyPadExtParams(const bool isPadValue, const uint8_t leftPadValue,
                                  const uint8_t rightPadValue, T padValue)
        : isPad(isPadValue), leftPadding(leftPadValue), rightPadding(rightPadValue), paddingValue(padValue) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

/// The source's strides and `dstNzMatrixStride` are in elements, and the other two in blocks.
struct Nd2NzParams {
    Nd2NzParams() = default;
    EMU_CALL Nd2NzParams(uint16_t ndNumIn, uint16_t nValueIn, uint16_t dValueIn, uint16_t srcNdMatrixStrideIn,
                         uint16_t srcDValueIn, uint16_t dstNzC0StrideIn, uint16_t dstNzNStrideIn,
                         uint16_t dstNzMatrixStrideIn)
        : ndNum(ndNumIn),
          nValue(nValueIn),
          dValue(dValueIn),
          srcNdMatrixStride(srcNdMatrixStrideIn),
          srcDValue(srcDValueIn),
          dstNzC0Stride(dstNzC0StrideIn),
          dstNzNStride(dstNzNStrideIn),
          dstNzMatrixStride(dstNzMatrixStrideIn) {}

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 0;
    uint16_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint16_t dstNzMatrixStride = 0;
};

/// `srcNdMatrixStride` is in 256 elements, `srcNStride` in 16, and the other strides in elements.
struct Nz2NdParamsFull {
    Nz2NdParamsFull() = default;
    EMU_CALL Nz2NdParamsFull(uint16_t ndNumIn, uint16_t nValueIn, uint16_t dValueIn,
                             uint16_t srcNdMatrixStrideIn, uint16_t srcNStrideIn, uint16_t dstDStrideIn,
                             uint16_t dstNdMatrixStrideIn)
        : ndNum(ndNumIn),
          nValue(nValueIn),
          dValue(dValueIn),
          srcNdMatrixStride(srcNdMatrixStrideIn),
          srcNStride(srcNStrideIn),
          dstDStride(dstDStrideIn),
          dstNdMatrixStride(dstNdMatrixStrideIn) {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

/// The value is the bits of an element.
struct DataCopyPadParams {
    DataCopyPadParams() = default;
    EMU_CALL DataCopyPadParams(const bool isPadValue, const uint8_t leftPadValue, const uint8_t rightPadValue,
                               const uint64_t padValue)
        : isPad(isPadValue), leftPadding(leftPadValue), rightPadding(rightPadValue), paddingValue(padValue) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    uint64_t paddingValue = 0;
};

}  // namespace AscendC

namespace evokernel_emu {

EMU_CALL constexpr uint64_t round_to_blocks(uint64_t bytes) { return (bytes + 31) / 32 * 32; }

EMU_CALL Transfer one_run(uint64_t bytes) { return {"DataCopy", 1, bytes, 0, 0}; }

EMU_CALL Transfer in_blocks(const AscendC::DataCopyParams& params) {
    const uint64_t blocks = params.blockLen;
    return {"DataCopy",
            params.blockCount,
            blocks * 32,
            (blocks + params.srcStride) * 32,
            (blocks + params.dstStride) * 32,
            false,
            true};
}

template <class T, class Params, class PadParams>
EMU_CALL void pad_in(const AscendC::LocalTensor<T>& to, const AscendC::GlobalTensor<T>& from,
                     const Params& params, const PadParams& pads) {
    constexpr uint32_t kSize = sizeof(T);
    const Padding padding{pads.leftPadding * kSize, pads.rightPadding * kSize, kSize, pads.isPad,
                          bits_of(pads.paddingValue)};
    const uint64_t bytes = params.blockLen;
    const uint64_t padded = round_to_blocks(padding.left_bytes + bytes + padding.right_bytes);
    copy_in(*at(to), from.GetPhyAddr(), from.evokernel_emu_bypasses_l2,
            {"DataCopyPad", params.blockCount, bytes, bytes + params.srcStride,
             padded + params.dstStride * uint64_t{32}, true},
            padding);
}

template <class T, class Params>
EMU_CALL void pad_out(const AscendC::GlobalTensor<T>& to, const AscendC::LocalTensor<T>& from,
                      const Params& params) {
    const uint64_t bytes = params.blockLen;
    copy_out(to.GetPhyAddr(0), to.evokernel_emu_bypasses_l2, *at(from),
             {"DataCopyPad", params.blockCount, bytes,
              round_to_blocks(bytes) + params.srcStride * uint64_t{32}, bytes + params.dstStride, true});
}

template <class T>
constexpr Type atomic_type() {
    static_assert(kIsOneOf<T, int8_t, int16_t, half, bfloat16_t, int32_t, float>,
                  "on Atlas A2 atomics take int8_t, int16_t, half, bfloat16_t, int32_t or float");
    return kTypeOf<T>;
}

}  // namespace evokernel_emu

namespace AscendC {

template <class T>
EMU_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const uint32_t count) {
    evokernel_emu::copy_in(dst.evokernel_emu_place, src.GetPhyAddr(), src.evokernel_emu_bypasses_l2,
                           evokernel_emu::one_run(count * sizeof(T)), {});
}

template <class T>
EMU_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                       const DataCopyParams& repeatParams) {
    evokernel_emu::copy_in(dst.evokernel_emu_place, src.GetPhyAddr(), src.evokernel_emu_bypasses_l2,
                           evokernel_emu::in_blocks(repeatParams), {});
}

template <class T>
EMU_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t count) {
    evokernel_emu::copy_out(dst.GetPhyAddr(0), dst.evokernel_emu_bypasses_l2, src.evokernel_emu_place,
                            evokernel_emu::one_run(count * sizeof(T)));
}

template <class T>
EMU_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                       const DataCopyParams& repeatParams) {
    evokernel_emu::copy_out(dst.GetPhyAddr(0), dst.evokernel_emu_bypasses_l2, src.evokernel_emu_place,
                            evokernel_emu::in_blocks(repeatParams));
}

template <class T>
EMU_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t count) {
    evokernel_emu::copy_within(dst.evokernel_emu_place, src.evokernel_emu_place,
                               evokernel_emu::one_run(count * sizeof(T)));
}

template <class T>
EMU_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const DataCopyParams& repeatParams) {
    evokernel_emu::copy_within(dst.evokernel_emu_place, src.evokernel_emu_place,
                               evokernel_emu::in_blocks(repeatParams));
}

/// To the bias table, which holds floats.
EMU_CALL void DataCopy(const LocalTensor<float>& dst, const LocalTensor<half>& src,
                       const DataCopyParams& repeatParams) {
    evokernel_emu::copy_within(dst.evokernel_emu_place, src.evokernel_emu_place,
                               evokernel_emu::in_blocks(repeatParams), true);
}

template <class T>
EMU_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& how) {
    constexpr uint64_t kSize = sizeof(T);
    constexpr uint64_t kBlock = 32;
    evokernel_emu::copy_in_as_nz(
        dst.evokernel_emu_place, src.GetPhyAddr(), src.evokernel_emu_bypasses_l2,
        {how.ndNum, how.nValue, how.dValue * kSize, how.srcNdMatrixStride * kSize, how.srcDValue * kSize,
         how.dstNzMatrixStride * kSize, how.dstNzNStride * kBlock, how.dstNzC0Stride * kBlock});
}

template <class T>
EMU_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& how) {
    constexpr uint64_t kSize = sizeof(T);
    evokernel_emu::copy_out_as_nd(
        dst.GetPhyAddr(0), dst.evokernel_emu_bypasses_l2, src.evokernel_emu_place,
        {how.ndNum, how.nValue, how.dValue * kSize, how.dstNdMatrixStride * kSize, how.dstDStride * kSize,
         how.srcNdMatrixStride * kSize * 256, kSize * 16, how.srcNStride * kSize * 16});
}

template <class T>
EMU_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const DataCopyExtParams& dataCopyParams, const DataCopyPadExtParams<T>& padParams) {
    evokernel_emu::pad_in(dst, src, dataCopyParams, padParams);
}

template <class T>
EMU_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const DataCopyParams& dataCopyParams, const DataCopyPadParams& padParams) {
    evokernel_emu::pad_in(dst, src, dataCopyParams, padParams);
}

template <class T>
EMU_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const DataCopyExtParams& dataCopyParams) {
    evokernel_emu::pad_out(dst, src, dataCopyParams);
}

template <class T>
EMU_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const DataCopyParams& dataCopyParams) {
    evokernel_emu::pad_out(dst, src, dataCopyParams);
}

template <class T, TPosition pos = TPosition::MAX>
EMU_CALL void SetPadValue(T paddingValue) {
    evokernel_emu::set_pad_value(evokernel_emu::bits_of(paddingValue));
}

/// The name that CANN 8.5 replaces with Fill.
template <class T>
EMU_CALL void InitGlobalMemory(GlobalTensor<T>& gmWorkspaceAddr, const uint64_t size, const T value) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "on Atlas A2 this call takes 16-bit and 32-bit types");
    evokernel_emu::fill_global(gmWorkspaceAddr.GetPhyAddr(0), size, sizeof(T), evokernel_emu::bits_of(value));
}

template <class T>
EMU_CALL void InitOutput(GlobalTensor<T> gmWorkspaceAddr, uint32_t size, T value = {}) {
    evokernel_emu::fill_global(gmWorkspaceAddr.GetPhyAddr(0), size, sizeof(T), evokernel_emu::bits_of(value));
}

template <class T>
EMU_CALL void Fill(GlobalTensor<T>& gmWorkspaceAddr, const uint64_t size, const T value) {
    InitGlobalMemory(gmWorkspaceAddr, size, value);
}

template <class T>
EMU_CALL void SetAtomicType() {
    evokernel_emu::set_atomic_type(evokernel_emu::atomic_type<T>());
}

#define EMU_ATOMIC(HOW)                                        \
    template <class T>                                         \
    EMU_CALL void SetAtomic##HOW() {                           \
        SetAtomicType<T>();                                    \
        evokernel_emu::set_atomic(evokernel_emu::Atomic::HOW); \
    }
EMU_ATOMIC(Add)
EMU_ATOMIC(Max)
EMU_ATOMIC(Min)
#undef EMU_ATOMIC

EMU_CALL void SetAtomicNone() { evokernel_emu::set_atomic(evokernel_emu::Atomic::None); }
EMU_CALL void DisableDmaAtomic() { SetAtomicNone(); }

}  // namespace AscendC
