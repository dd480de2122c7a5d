#pragma once

#include "emu/masks.h"

// The vector calls that make or move elements without computing on them.
namespace AscendC {

struct CopyRepeatParams {
    uint16_t dstStride = 1;
    uint16_t srcStride = 1;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;

    CopyRepeatParams() = default;
    EMU_CALL CopyRepeatParams(const uint16_t dstStrideIn, const uint16_t srcStrideIn,
                              uint16_t dstRepeatSizeIn, uint16_t srcRepeatSizeIn)
        : dstStride(dstStrideIn),
          srcStride(srcStrideIn),
          dstRepeatSize(dstRepeatSizeIn),
          srcRepeatSize(srcRepeatSizeIn) {}
};

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;

    BrcbRepeatParams() = default;
    EMU_CALL BrcbRepeatParams(const uint16_t dstBlkStrideIn, const uint16_t dstRepStrideIn)
        : dstBlkStride(dstBlkStrideIn), dstRepStride(dstRepStrideIn) {}
};

struct GatherMaskParams {
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;

    GatherMaskParams() = default;
    EMU_CALL GatherMaskParams(const uint8_t src0BlockStrideIn, const uint16_t repeatTimesIn,
                              const uint16_t src0RepeatStrideIn, const uint8_t src1RepeatStrideIn)
        : src0BlockStride(src0BlockStrideIn),
          repeatTimes(repeatTimesIn),
          src0RepeatStride(src0RepeatStrideIn),
          src1RepeatStride(src1RepeatStrideIn) {}
};
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

// clang-format off
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N, TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY, TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};
// clang-format on

struct TransposeParamsExt {
    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    TransposeParamsExt() = default;
    EMU_CALL TransposeParamsExt(const uint16_t nSizeIn, const uint16_t cSizeIn, const uint16_t hSizeIn,
                                const uint16_t wSizeIn, const TransposeType transposeTypeIn)
        : nSize(nSizeIn), cSize(cSizeIn), hSize(hSizeIn), wSize(wSizeIn), transposeType(transposeTypeIn) {}
};

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;

    TransDataTo5HDParams() = default;
    EMU_CALL TransDataTo5HDParams(const bool dstHighHalfIn, const bool srcHighHalfIn,
                                  const uint8_t repeatTimesIn, const uint16_t dstRepStrideIn,
                                  const uint16_t srcRepStrideIn)
        : dstHighHalf(dstHighHalfIn),
          srcHighHalf(srcHighHalfIn),
          repeatTimes(repeatTimesIn),
          dstRepStride(dstRepStrideIn),
          srcRepStride(srcRepStrideIn) {}
};

}  // namespace AscendC

namespace evokernel_emu {

/// A call with no source but a scalar.
template <class T>
EMU_CALL VectorCall filling(const char* name, Extent extent, const AscendC::LocalTensor<T>& result,
                            const T& value, int32_t block_stride = 1, int32_t repeat_stride = 8) {
    movable_type<T>();
    return {name, extent, operand(result, block_stride, repeat_stride),
            {},   {},     evokernel_emu::bits_of(value)};
}

template <class T>
EMU_CALL uint64_t gather_marked(const AscendC::LocalTensor<T>& result, const AscendC::LocalTensor<T>& source,
                                Operand marks, uint8_t pattern, bool counts, uint32_t mask,
                                const AscendC::GatherMaskParams& params) {
    movable_type<T>();
    if (kIsCubeHalf) return 0;
    const Extent extent{Extent::Form::Count, counts ? mask : 256 / int64_t{sizeof(T)}, nullptr,
                        params.repeatTimes};
    return gather_marked({"GatherMask", extent, operand(result),
                          operand(source, params.src0BlockStride, params.src0RepeatStride), marks, pattern});
}

}  // namespace evokernel_emu

namespace AscendC {

template <class T>
EMU_CALL void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, const int32_t& count) {
    evokernel_emu::duplicate(
        evokernel_emu::filling("Duplicate", evokernel_emu::first(count), dst, scalarValue));
}

template <class T>
EMU_CALL void CreateVecIndex(LocalTensor<T> dst, const T& firstValue, uint32_t count) {
    evokernel_emu::arithmetic_type<T>();
    evokernel_emu::count_up(
        evokernel_emu::filling("CreateVecIndex", evokernel_emu::first(count), dst, firstValue));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_FILL_REPEATS(MASK, ...)                                                                        \
    template <class T, bool isSetMask = true>                                                              \
    EMU_CALL void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, MASK,                         \
                            const evokernel_emu::RepeatTime repeatTime, const uint16_t dstBlockStride,     \
                            const uint8_t dstRepeatStride) {                                               \
        evokernel_emu::duplicate(evokernel_emu::filling("Duplicate", EMU_EXTENT, dst, scalarValue,         \
                                                        dstBlockStride, dstRepeatStride));                 \
    }                                                                                                      \
    template <class T>                                                                                     \
    EMU_CALL void CreateVecIndex(LocalTensor<T>& dst, const T& firstValue, MASK,                           \
                                 evokernel_emu::RepeatTime repeatTime, uint16_t dstBlkStride,              \
                                 uint8_t dstRepStride) {                                                   \
        evokernel_emu::arithmetic_type<T>();                                                               \
        evokernel_emu::count_up(evokernel_emu::filling("CreateVecIndex",                                   \
                                                       evokernel_emu::masked(true, mask, repeatTime), dst, \
                                                       firstValue, dstBlkStride, dstRepStride));           \
    }
EMU_MASKED(EMU_FILL_REPEATS, )

#define EMU_MOVE_REPEATS(MASK, ...)                                                                        \
    template <class T, bool isSetMask = true>                                                              \
    EMU_CALL void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, MASK,                         \
                       const evokernel_emu::RepeatTime repeatTime, const CopyRepeatParams& repeatParams) { \
        evokernel_emu::movable_type<T>();                                                                  \
        evokernel_emu::copy_lanes(                                                                         \
            {"Copy", EMU_EXTENT,                                                                           \
             evokernel_emu::operand(dst, repeatParams.dstStride, repeatParams.dstRepeatSize),              \
             evokernel_emu::operand(src, repeatParams.srcStride, repeatParams.srcRepeatSize)});            \
    }                                                                                                      \
    template <class T>                                                                                     \
    EMU_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,                             \
                         const LocalTensor<uint32_t>& srcOffset, const uint32_t srcBaseAddr, MASK,         \
                         const evokernel_emu::RepeatTime repeatTime, const uint16_t dstRepStride) {        \
        evokernel_emu::movable_type<T>();                                                                  \
        evokernel_emu::gather({"Gather", evokernel_emu::masked(true, mask, repeatTime),                    \
                               evokernel_emu::operand(dst, 1, dstRepStride), evokernel_emu::operand(src),  \
                               evokernel_emu::operand(srcOffset), srcBaseAddr});                           \
    }
EMU_CONST_MASKED(EMU_MOVE_REPEATS, uint64_t, )
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
EMU_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     const LocalTensor<uint32_t>& srcOffset, const uint32_t srcBaseAddr,
                     const uint32_t count) {
    using namespace evokernel_emu;
    movable_type<T>();
    evokernel_emu::gather(
        {"Gather", first(count), operand(dst), operand(src), operand(srcOffset), srcBaseAddr});
}

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
EMU_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<U>& src1Pattern, const bool reduceMode, const uint32_t mask,
                         const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt) {
    static_assert(evokernel_emu::kIsOneOf<U, uint16_t, uint32_t> && sizeof(U) == sizeof(T),
                  "the pattern is uint16_t for 16-bit elements, and uint32_t for 32-bit ones");
    rsvdCnt = evokernel_emu::gather_marked(
        dst, src0, evokernel_emu::operand(src1Pattern, 1, gatherMaskParams.src1RepeatStride), 0, reduceMode,
        mask, gatherMaskParams);
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
EMU_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const uint8_t src1Pattern,
                         const bool reduceMode, const uint32_t mask, const GatherMaskParams& gatherMaskParams,
                         uint64_t& rsvdCnt) {
    rsvdCnt = evokernel_emu::gather_marked(dst, src0, {}, src1Pattern, reduceMode, mask, gatherMaskParams);
}

template <class T>
EMU_CALL void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                   const evokernel_emu::RepeatTime repeatTime, const BrcbRepeatParams& repeatParams) {
    using namespace evokernel_emu;
    movable_type<T>();
    broadcast_blocks({"Brcb", masked(true, uint64_t{128}, repeatTime),
                      operand(dst, repeatParams.dstBlkStride, repeatParams.dstRepStride), operand(src0)});
}

template <class T>
EMU_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    static_assert(evokernel_emu::kIsOneOf<T, half, int16_t, uint16_t>,
                  "on Atlas A2 this call takes half, int16_t or uint16_t");
    evokernel_emu::transpose(evokernel_emu::unary("Transpose", {}, dst, src), 1, 16, 16);
}

template <class T>
EMU_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<uint8_t>& /*sharedTmpBuffer*/,
                        const TransposeParamsExt& transposeParams) {
    static_assert(sizeof(T) <= 4, "on Atlas A2 this call takes types of up to 32 bits");
    const auto& [images, channels, height, width, how] = transposeParams;
    const auto call = evokernel_emu::unary("Transpose", {}, dst, src);
    const uint32_t pixels = height * width;
    if (how == TransposeType::TRANSPOSE_ND2ND_B16) evokernel_emu::transpose(call, 1, 16, 16);
    if (how == TransposeType::TRANSPOSE_NCHW2NHWC) evokernel_emu::transpose(call, images, channels, pixels);
    if (how == TransposeType::TRANSPOSE_NHWC2NCHW) evokernel_emu::transpose(call, images, pixels, channels);
}

template <class T>
EMU_CALL void TransDataTo5HD(uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE],
                             uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE],
                             const TransDataTo5HDParams& nchwconvParams) {
    using namespace evokernel_emu;
    transpose_blocks({"TransDataTo5HD",
                      masked(true, uint64_t{128}, nchwconvParams.repeatTimes),
                      {nullptr, kTypeOf<T>, 1, nchwconvParams.dstRepStride},
                      {nullptr, kTypeOf<T>, 1, nchwconvParams.srcRepStride}},
                     dstList, srcList);
}

template <class T>
EMU_CALL void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                             const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                             const TransDataTo5HDParams& nchwconvParams) {
    uint64_t to[NCHW_CONV_ADDR_LIST_SIZE];
    uint64_t from[NCHW_CONV_ADDR_LIST_SIZE];
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        to[i] = reinterpret_cast<uint64_t>(dstList[i].evokernel_emu_place.data);
        from[i] = reinterpret_cast<uint64_t>(srcList[i].evokernel_emu_place.data);
    }
    TransDataTo5HD<T>(to, from, nchwconvParams);
}

template <class T>
EMU_CALL void TransDataTo5HDImpl(__ubuf__ T* dstList[NCHW_CONV_ADDR_LIST_SIZE],
                                 __ubuf__ T* srcList[NCHW_CONV_ADDR_LIST_SIZE],
                                 const TransDataTo5HDParams& nchwconvParams) {
    TransDataTo5HD<T>(reinterpret_cast<uint64_t*>(dstList), reinterpret_cast<uint64_t*>(srcList),
                      nchwconvParams);
}

template <class T>
EMU_CALL void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                             const TransDataTo5HDParams& nchwconvParams) {
    TransDataTo5HD<T>(&dst(0), &src(0), nchwconvParams);
}

}  // namespace AscendC
