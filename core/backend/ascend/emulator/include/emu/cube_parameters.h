#pragma once

#include "emu/language.h"

// What the cube core's instructions are told.

enum QuantMode_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8 };

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

struct LoadData2DParams {
    LoadData2DParams() = default;
    EMU_CALL LoadData2DParams(uint16_t startIndexIn, uint8_t repeatTimesIn, uint16_t srcStrideIn,
                              uint8_t sidIn, uint16_t dstGapIn, bool ifTransposeIn, uint8_t addrModeIn = 0)
        : startIndex(startIndexIn),
          repeatTimes(repeatTimesIn),
          srcStride(srcStrideIn),
          sid(sidIn),
          dstGap(dstGapIn),
          ifTranspose(ifTransposeIn),
          addrMode(addrModeIn) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    EMU_CALL LoadData2dTransposeParams(uint16_t startIndexIn, uint8_t repeatTimesIn, uint16_t srcStrideIn,
                                       uint16_t dstGapIn, uint16_t dstFracGapIn, uint8_t addrModeIn = 0)
        : startIndex(startIndexIn),
          repeatTimes(repeatTimesIn),
          srcStride(srcStrideIn),
          dstGap(dstGapIn),
          dstFracGap(dstFracGapIn),
          addrMode(addrModeIn) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <class T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() = default;
    EMU_CALL LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                                uint16_t channels, uint16_t columns, uint16_t rows, uint16_t first_column,
                                uint16_t first_row, uint8_t stride_w, uint8_t stride_h, uint8_t filter_w,
                                uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h, bool turns,
                                bool is_small, T padding, bool is_wide = false, bool is_tall = false,
                                bool is_right = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(columns),
          mExtension(rows),
          kStartPt(first_column),
          mStartPt(first_row),
          strideW(stride_w),
          strideH(stride_h),
          filterW(filter_w),
          filterH(filter_h),
          dilationFilterW(dilation_w),
          dilationFilterH(dilation_h),
          enTranspose(turns),
          enSmallK(is_small),
          padValue(padding),
          filterSizeW(is_wide),
          filterSizeH(is_tall),
          fMatrixCtrl(is_right) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0;
    uint16_t mExtension = 0;
    uint16_t kStartPt = 0;
    uint16_t mStartPt = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    T padValue{};
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

template <class T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    EMU_CALL InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

struct MmadParams {
    MmadParams() = default;
    EMU_CALL MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool has_bias,
                        bool clears)
        : m(rows),
          n(columns),
          k(depth),
          unitFlag(unit_flag),
          cmatrixSource(has_bias),
          cmatrixInitVal(clears) {}
    EMU_CALL MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool adds, int32_t /*fmOffset*/,
                        bool /*enSsparse*/, bool /*enWinogradA*/, bool /*enWinogradB*/)
        : m(rows), n(columns), k(depth), isBias(adds) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;  ///< only later chips can
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() = default;
    EMU_CALL FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t source_stride,
                               uint32_t target_stride, bool has_relu, QuantMode_t mode = NoQuant,
                               int64_t scale = 0, uint16_t matrices = 1, uint16_t source_pitch = 0,
                               uint16_t target_pitch = 0, uint8_t unit_flag = 0, bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(source_stride),
          dstStride(target_stride),
          reluEn(has_relu),
          quantPre(mode),
          deqScalar(scale),
          ndNum(matrices),
          srcNdStride(source_pitch),
          dstNdStride(target_pitch),
          unitFlag(unit_flag),
          isChannelSplit(splits) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() = default;
    EMU_CALL DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t target_stride,
                                   uint16_t source_stride, QuantMode_t mode, uint8_t relu, bool splits,
                                   bool is_by_rows)
        : nSize(columns),
          mSize(rows),
          dstStride(target_stride),
          srcStride(source_stride),
          quantPre(mode),
          reluPre(relu),
          channelSplit(splits),
          nz2ndEn(is_by_rows) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
    uint8_t unitFlag = 0;
    uint8_t sid = 0;
};

}  // namespace AscendC
