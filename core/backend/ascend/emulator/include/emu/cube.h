#pragma once

#include "emu/cube_parameters.h"
#include "emu/cube_unit.h"
#include "emu/tensors.h"

// The cube core's own instructions.

namespace evokernel_emu {

template <class T>
EMU_CALL constexpr uint32_t loaded_bytes() {
    if constexpr (__is_same(T, EmuInt4)) lack("int4b_t on the cube");
    return sizeof(T);
}

template <class T>
EMU_CALL FractalLoad fractal_load(const AscendC::LoadData2DParams& how) {
    // Only 16-bit elements are turned, and their fractals are square.
    const auto turn =
        how.ifTranspose && sizeof(T) == 2 ? FractalLoad::Turn::Squares : FractalLoad::Turn::None;
    return {"LoadData",     loaded_bytes<T>(), turn,
            how.startIndex, how.repeatTimes,   how.addrMode != 0 ? -how.srcStride : how.srcStride,
            how.dstGap};
}

template <class T, class U>
EMU_CALL void checked_multiply(const AscendC::LocalTensor<T>& sums, const AscendC::LocalTensor<U>& left,
                               const AscendC::LocalTensor<U>& right, const Local& bias, bool has_bias,
                               const AscendC::MmadParams& how) {
    static_assert(kIsOneOf<U, int8_t, EmuInt4> ? __is_same(T, int32_t)
                                               : kIsOneOf<U, Half, bfloat16_t, float> && __is_same(T, float),
                  "on Atlas A2 Mmad sums int8_t in int32_t, and half, bfloat16_t or float in float");
    loaded_bytes<U>();
    const auto start = how.cmatrixInitVal && !how.isBias ? Product::Start::Zero
                       : has_bias                        ? Product::Start::Bias
                                                         : Product::Start::Sums;
    multiply({kTypeOf<U>, *at(sums), *at(left), *at(right), bias, how.m, how.n, how.k, start, how.unitFlag,
              how.kDirectionAlign});
}

EMU_CALL constexpr SumsTransfer::Scale scale_of(QuantMode_t mode) {
    if (mode == VDEQF16 || mode == VQF322B8_PRE || mode == VREQ8) return SumsTransfer::Scale::Columns;
    return mode >= DEQF16 ? SumsTransfer::Scale::Scalar : SumsTransfer::Scale::None;
}

/// The type that a mode gives, where that is not the source's.
EMU_CALL constexpr Type result_of(QuantMode_t mode, Type from, Type declared) {
    if (mode == NoQuant) return from;
    if (mode == F322BF16) return Type::Bfloat16;
    return mode <= VDEQF16 ? Type::Half : declared == Type::Uint8 ? Type::Uint8 : Type::Int8;
}

template <class T>
EMU_CALL void store_sums_in(const AscendC::GlobalTensor<T>& to, const Local& from,
                            const SumsTransfer& transfer) {
    store_sums(to.GetPhyAddr(0), to.evokernel_emu_bypasses_l2, from, transfer);
}

template <class T>
EMU_CALL void store_sums_in(const AscendC::LocalTensor<T>& to, const Local& from,
                            const SumsTransfer& transfer) {
    store_sums(*at(to), from, transfer);
}

template <class Tensor, class U>
EMU_CALL void copy_sums(const Tensor& to, const AscendC::LocalTensor<U>& from,
                        const AscendC::DataCopyCO12DstParams& how) {
    store_sums_in(to, *at(from),
                  {kTypeOf<U>, result_of(how.quantPre, kTypeOf<U>, kTypeOf<typename Tensor::PrimType>),
                   how.nz2ndEn, how.channelSplit, how.reluPre != 0, how.unitFlag, scale_of(how.quantPre),
                   how.mSize, how.nSize, how.srcStride, how.dstStride});
}

/// Fixpipe sets the registers that the plain copy reads.
template <class Tensor, class U>
EMU_CALL void fix_sums(const Tensor& to, const AscendC::LocalTensor<U>& from,
                       const AscendC::FixpipeParamsV220& how, AscendC::CO2Layout layout) {
    set_sums_matrices(how.ndNum, how.srcNdStride, how.dstNdStride);
    set_sums_scale(how.deqScalar);
    AscendC::DataCopyCO12DstParams copy(how.nSize, how.mSize, how.dstStride, how.srcStride, how.quantPre,
                                        how.reluEn, how.isChannelSplit,
                                        layout == AscendC::CO2Layout::ROW_MAJOR);
    copy.unitFlag = how.unitFlag;
    copy_sums(to, from, copy);
}

}  // namespace evokernel_emu

namespace AscendC {

template <class T>
EMU_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LoadData2DParams& loadDataParams) {
    evokernel_emu::load_fractals(dst.evokernel_emu_place, src.evokernel_emu_place,
                                 evokernel_emu::fractal_load<T>(loadDataParams));
}

template <class T>
EMU_CALL void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                       const LoadData2DParams& loadDataParams) {
    evokernel_emu::load_fractals(dst.evokernel_emu_place, src.GetPhyAddr(), src.evokernel_emu_bypasses_l2,
                                 evokernel_emu::fractal_load<T>(loadDataParams));
}

template <class T>
EMU_CALL void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    const LoadData2dTransposeParams& how) {
    evokernel_emu::load_fractals(
        dst.evokernel_emu_place, src.evokernel_emu_place,
        {"LoadDataWithTranspose", evokernel_emu::loaded_bytes<T>(), evokernel_emu::FractalLoad::Turn::Squares,
         how.startIndex, how.repeatTimes, how.addrMode != 0 ? -how.srcStride : how.srcStride, how.dstGap,
         how.dstFracGap});
}

EMU_CALL void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE],
                         const FmatrixMode& fmatrixMode) {
    if (fmatrixMode == FmatrixMode::FMATRIX_LEFT)
        evokernel_emu::set_image({l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}});
}

template <class T>
EMU_CALL void SetLoadDataPaddingValue(const T padValue) {
    evokernel_emu::set_image_padding(evokernel_emu::bits_of(padValue));
}

template <class T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
EMU_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LoadData3DParamsV2<T>& how) {
    if (how.fMatrixCtrl) evokernel_emu::lack("LoadData with fMatrixCtrl");
    if (defaultConfig.isSetFMatrix) SetFmatrix(how.l1H, how.l1W, how.padList, FmatrixMode::FMATRIX_LEFT);
    if (defaultConfig.isSetPadding) SetLoadDataPaddingValue(how.padValue);
    evokernel_emu::load_windows(dst.evokernel_emu_place, src.evokernel_emu_place,
                                {evokernel_emu::loaded_bytes<T>(),
                                 {how.filterH + 256 * how.filterSizeH, how.strideH, how.dilationFilterH},
                                 {how.filterW + 256 * how.filterSizeW, how.strideW, how.dilationFilterW},
                                 how.channelSize,
                                 how.mStartPt,
                                 how.mExtension,
                                 how.kStartPt,
                                 how.kExtension,
                                 how.enTranspose});
}

EMU_CALL void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

/// The same, with its numbers packed as the instruction has them.
struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x010101010101;
};

template <class T>
EMU_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LoadData3DParamsV2Pro& how) {
    if (how.filterConfig != LoadData3DParamsV2Pro().filterConfig)
        evokernel_emu::lack("LoadData with a filterConfig");
    LoadData3DParamsV2<T> plain;
    plain.channelSize = how.channelSize;
    plain.enTranspose = how.enTranspose;
    plain.fMatrixCtrl = how.fMatrixCtrl;
    plain.kExtension = static_cast<uint16_t>(how.extConfig);
    plain.mExtension = static_cast<uint16_t>(how.extConfig >> 16);
    plain.kStartPt = static_cast<uint16_t>(how.extConfig >> 32);
    plain.mStartPt = static_cast<uint16_t>(how.extConfig >> 48);
    static constexpr IsResetLoad3dConfig kAsSet{false, false};
    LoadData<T, kAsSet>(dst, src, plain);
}

template <class T>
EMU_CALL void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<T>& how) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "on Atlas A2 this call takes 16-bit and 32-bit types");
    const auto bits = static_cast<uint32_t>(evokernel_emu::bits_of(how.initValue));
    evokernel_emu::fill_cube_memory(dst.evokernel_emu_place, how.repeatTimes, how.blockNum, how.dstGap,
                                    sizeof(T) == 2 ? bits * 0x10001 : bits);
}

template <class T>
EMU_CALL void Fill(const LocalTensor<T>& dst, const InitConstValueParams<T>& initConstValueParams) {
    InitConstValue(dst, initConstValueParams);
}

template <class T, class U, class S>
EMU_CALL void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                   const MmadParams& mmadParams) {
    evokernel_emu::checked_multiply(dst, fm, filter, {}, mmadParams.cmatrixSource, mmadParams);
}

template <class T, class U, class S, class V>
EMU_CALL void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                   const LocalTensor<V>& bias, const MmadParams& mmadParams) {
    evokernel_emu::checked_multiply(dst, fm, filter, bias.evokernel_emu_place,
                                    bias.evokernel_emu_place.space == evokernel_emu::Space::Bias, mmadParams);
}

EMU_CALL void SetHF32Mode(bool hf32Mode) { evokernel_emu::set_hf32(hf32Mode); }
// These change how ties round, and the order in which fractals are computed.
EMU_CALL void SetHF32TransMode(bool /*hf32TransMode*/) {}
EMU_CALL void SetMMLayoutTransform(bool /*mmLayoutMode*/) {}

EMU_CALL void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride) {
    evokernel_emu::set_sums_matrices(ndNum, srcNdStride, dstNdStride);
}

EMU_CALL void SetFixpipePreQuantFlag(uint64_t config) { evokernel_emu::set_sums_scale(config); }

template <class T, bool setRelu = false>
EMU_CALL void SetFixPipeConfig(const LocalTensor<T>& preData, bool /*isUnitFlag*/ = false) {
    if (setRelu) evokernel_emu::lack("a Fixpipe with a tensor of slopes");
    evokernel_emu::set_sums_scales(preData.evokernel_emu_place);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_FROM_L0C(TENSOR)                                                 \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR> \
    EMU_CALL void Fixpipe(const TENSOR<T>& dst, const LocalTensor<U>& src,   \
                          const FixpipeParamsV220& intriParams) {            \
        evokernel_emu::fix_sums(dst, src, intriParams, config.format);       \
    }                                                                        \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR> \
    EMU_CALL void Fixpipe(const TENSOR<T>& dst, const LocalTensor<U>& src,   \
                          const LocalTensor<uint64_t>& cbufWorkspace,        \
                          const FixpipeParamsV220& intriParams) {            \
        evokernel_emu::set_sums_scales(cbufWorkspace.evokernel_emu_place);   \
        evokernel_emu::fix_sums(dst, src, intriParams, config.format);       \
    }                                                                        \
    template <class T, class U>                                              \
    EMU_CALL void DataCopy(const TENSOR<T>& dst, const LocalTensor<U>& src,  \
                           const DataCopyCO12DstParams& intriParams) {       \
        evokernel_emu::copy_sums(dst, src, intriParams);                     \
    }
EMU_FROM_L0C(GlobalTensor)
EMU_FROM_L0C(LocalTensor)
#undef EMU_FROM_L0C
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
