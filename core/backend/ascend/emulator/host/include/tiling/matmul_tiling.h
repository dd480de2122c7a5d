#pragma once

#include "tiling/library_structs.h"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

// clang-format off
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX
};
enum class DataType : int32_t {
    DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_INT16 = 6, DT_UINT16 = 7,
    DT_UINT32 = 8, DT_INT64 = 9, DT_UINT64 = 10, DT_BF16 = 27, DT_UNDEFINED = 28, DT_INT4 = 29, DT_BFLOAT16 = 33
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0;
    uint64_t l0CSize = 0;
    uint64_t ubSize = 0;
    uint64_t l0ASize = 0;
    uint64_t l0BSize = 0;
};

}  // namespace matmul_tiling

namespace evokernel_host {

/// What has been asked of one axis of a product; -1 leaves a figure to the tiling.
struct MatmulAxis {
    int32_t whole = -1;
    int32_t computed = -1;
    int32_t single = -1;
    int32_t least_single = -1;
    int32_t most_single = -1;
    int32_t alignment = -1;
    int32_t base = -1;
    int32_t most_base = -1;
};

struct MatmulRequest {
    MatmulAxis m;
    MatmulAxis n;
    MatmulAxis k;
    int32_t kb = -1;
    int32_t cores = 1;
    int32_t element_bytes = 4;
    int32_t accumulator_bytes = -1;
    int32_t local_bytes = -1;
    bool has_bias = false;
    bool result_is_local = false;
    bool goes_along_n = false;

    int32_t set(int32_t MatmulAxis::* figure, int32_t along_m, int32_t along_n, int32_t along_k) {
        m.*figure = along_m;
        n.*figure = along_n;
        k.*figure = along_k;
        return 0;
    }
};

}  // namespace evokernel_host

namespace matmul_tiling {

/// Setters return 0, or -1 for a bad argument.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/) {}
    explicit MatmulApiTilingBase(const PlatformInfo& /*platform*/) {}

    int32_t SetAType(TPosition /*pos*/, CubeFormat /*type*/, DataType dataType, bool /*isTrans*/ = false) {
        evokernel_request_.element_bytes = dataType == DataType::DT_FLOAT  ? 4
                                           : dataType == DataType::DT_INT8 ? 1
                                                                           : 2;
        return 0;
    }
    int32_t SetCType(TPosition pos, CubeFormat /*type*/, DataType /*dataType*/) {
        evokernel_request_.result_is_local = pos != TPosition::GM;
        return 0;
    }
    int32_t SetShape(int32_t m, int32_t n, int32_t k) {
        return evokernel_request_.set(&Axis::computed, m, n, k);
    }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn) {
        evokernel_request_.kb = orgKbIn;
        return evokernel_request_.set(&Axis::whole, orgMIn, orgNIn, orgKaIn);
    }
    int32_t EnableBias(bool isBiasIn = false) {
        evokernel_request_.has_bias = isBiasIn;
        return 0;
    }
    int32_t SetBias(bool isBiasIn = false) { return EnableBias(isBiasIn); }
    int32_t SetFixSplit(int32_t baseMIn = -1, int32_t baseNIn = -1, int32_t /*baseKIn*/ = -1) {
        const auto is_sound = [](int32_t base) { return base == -1 || (base > 0 && base % 16 == 0); };
        if (!is_sound(baseMIn) || !is_sound(baseNIn)) return -1;
        return evokernel_request_.set(&Axis::base, baseMIn, baseNIn, -1);
    }
    int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1,
                          int32_t /*minBaseM*/ = -1, int32_t /*minBaseN*/ = -1, int32_t /*minBaseK*/ = -1) {
        return evokernel_request_.set(&Axis::most_base, maxBaseM, maxBaseN, maxBaseK);
    }
    int32_t SetBufferSpace(int32_t /*l1Size*/ = -1, int32_t l0CSize = -1, int32_t ubSize = -1,
                           int32_t /*btSize*/ = -1) {
        evokernel_request_.accumulator_bytes = l0CSize;
        evokernel_request_.local_bytes = ubSize;
        return 0;
    }
    int32_t SetTraverse(MatrixTraverse traverse) {
        evokernel_request_.goes_along_n = traverse == MatrixTraverse::FIRSTN;
        return 0;
    }
    void SetMatmulConfigParams(int32_t /*mmConfigTypeIn*/ = 1, bool /*enableL1CacheUBIn*/ = false,
                               ScheduleType /*scheduleTypeIn*/ = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverseIn = MatrixTraverse::NOSET,
                               bool /*enVecND2NZIn*/ = false) {
        if (traverseIn != MatrixTraverse::NOSET) SetTraverse(traverseIn);
    }

    // These do not bear on how this tiling splits a product.
    int32_t SetBType(TPosition, CubeFormat, DataType, bool /*isTrans*/ = false) { return 0; }
    int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
    int32_t SetDequantType(DequantType) { return 0; }
    int32_t SetBatchNum(int32_t) { return 0; }
    int32_t SetBatchInfoForNormal(int32_t /*batchA*/, int32_t /*batchB*/, int32_t /*m*/, int32_t /*n*/,
                                  int32_t /*k*/) {
        return 0;
    }
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*transND2NZ*/ = true,
                            bool /*transNZ2ND*/ = true) {
        return 0;
    }

    int64_t GetTiling(optiling::TCubeTiling& tiling);
    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling);
    int32_t GetBaseM() const { return evokernel_result_.baseM; }
    int32_t GetBaseN() const { return evokernel_result_.baseN; }
    int32_t GetBaseK() const { return evokernel_result_.baseK; }

protected:
    using Axis = evokernel_host::MatmulAxis;

    evokernel_host::MatmulRequest evokernel_request_;
    AscendC::tiling::TCubeTiling evokernel_result_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

using BatchMatmulTiling = MatmulApiTiling;

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t dim) {
        if (dim <= 0 || dim > UINT16_MAX) return -1;
        evokernel_request_.cores = dim;
        return 0;
    }
    int32_t SetSingleShape(int32_t singleMIn = -1, int32_t singleNIn = -1, int32_t singleKIn = -1) {
        return evokernel_request_.set(&Axis::single, singleMIn, singleNIn, singleKIn);
    }
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1) {
        evokernel_request_.set(&Axis::most_single, maxM, maxN, maxK);
        return evokernel_request_.set(&Axis::least_single, minM, minN, minK);
    }
    int32_t SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
        return evokernel_request_.set(&Axis::alignment, alignM, alignN, alignK);
    }

    /// These allow a split of K, which this tiling never makes.
    void EnableMultiCoreSplitK(bool /*flag*/) {}
    void SetSplitK(bool /*flag*/) {}

    int32_t GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK);
    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim);
};

}  // namespace matmul_tiling
