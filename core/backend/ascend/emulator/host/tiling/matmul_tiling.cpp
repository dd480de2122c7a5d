#include "tiling/matmul_tiling.h"

#include "core/backend/ascend/emulator/host/tiling/conversions.h"
#include "core/backend/ascend/emulator/host/tiling/matmul_split.h"

namespace matmul_tiling {
namespace {

using evokernel_host::MatmulAxis;

int32_t set(evokernel_host::MatmulRequest& request, int32_t MatmulAxis::* figure, int32_t m, int32_t n,
            int32_t k) {
    request.m.*figure = m;
    request.n.*figure = n;
    request.k.*figure = k;
    return 0;
}

}  // namespace

int32_t MatmulApiTilingBase::SetAType(TPosition, CubeFormat, DataType type, bool) {
    evokernel_request_.element_bytes = type == DataType::DT_FLOAT ? 4 : type == DataType::DT_INT8 ? 1 : 2;
    return 0;
}

int32_t MatmulApiTilingBase::SetCType(TPosition position, CubeFormat, DataType) {
    evokernel_request_.result_is_local = position != TPosition::GM;
    return 0;
}

// These do not bear on how this tiling splits a product.
int32_t MatmulApiTilingBase::SetBType(TPosition, CubeFormat, DataType, bool) { return 0; }
int32_t MatmulApiTilingBase::SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
int32_t MatmulApiTilingBase::SetMadType(MatrixMadType) { return 0; }
int32_t MatmulApiTilingBase::SetDoubleBuffer(bool, bool, bool, bool, bool, bool) { return 0; }

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
    return set(evokernel_request_, &MatmulAxis::computed, m, n, k);
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }

int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    evokernel_request_.kb = kb;
    return set(evokernel_request_, &MatmulAxis::whole, m, n, ka);
}

int32_t MatmulApiTilingBase::EnableBias(bool has_bias) {
    evokernel_request_.has_bias = has_bias;
    return 0;
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t m, int32_t n, int32_t /*k*/) {
    const auto is_sound = [](int32_t base) { return base == -1 || (base > 0 && base % 16 == 0); };
    return is_sound(m) && is_sound(n) ? set(evokernel_request_, &MatmulAxis::base, m, n, -1) : -1;
}

int32_t MatmulApiTilingBase::SetSplitRange(int32_t m, int32_t n, int32_t k, int32_t, int32_t, int32_t) {
    return set(evokernel_request_, &MatmulAxis::most_base, m, n, k);
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t /*l1*/, int32_t l0c, int32_t unified, int32_t /*bias*/) {
    evokernel_request_.accumulator_bytes = l0c;
    evokernel_request_.local_bytes = unified;
    return 0;
}

int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse traverse) {
    evokernel_request_.goes_along_n = traverse == MatrixTraverse::FIRSTN;
    return 0;
}

void MatmulApiTilingBase::SetMatmulConfigParams(int32_t, bool, ScheduleType, MatrixTraverse traverse, bool) {
    if (traverse != MatrixTraverse::NOSET) SetTraverse(traverse);
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    const auto split = evokernel_host::split_product(evokernel_request_);
    if (!split) return -1;
    tiling = evokernel_result_ = *split;
    return 0;
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
    if (GetTiling(evokernel_result_) != 0) return -1;
    evokernel_host::assign(tiling, evokernel_result_);
    return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t dim) {
    if (dim <= 0 || dim > UINT16_MAX) return -1;
    evokernel_request_.cores = dim;
    return 0;
}

int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t m, int32_t n, int32_t k) {
    return set(evokernel_request_, &MatmulAxis::single, m, n, k);
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t most_m, int32_t most_n, int32_t most_k, int32_t least_m,
                                              int32_t least_n, int32_t least_k) {
    set(evokernel_request_, &MatmulAxis::most_single, most_m, most_n, most_k);
    return set(evokernel_request_, &MatmulAxis::least_single, least_m, least_n, least_k);
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t m, int32_t n, int32_t k) {
    return set(evokernel_request_, &MatmulAxis::alignment, m, n, k);
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) {
    m = evokernel_result_.singleCoreM;
    n = evokernel_result_.singleCoreN;
    k = evokernel_result_.singleCoreK;
    return m > 0 ? 0 : -1;
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& dim, int32_t& along_m, int32_t& along_n) {
    dim = evokernel_result_.usedCoreNum;
    if (dim == 0) return -1;
    const int32_t m = evokernel_request_.m.computed > 0 ? evokernel_request_.m.computed : evokernel_result_.M;
    along_m = (m - 1) / evokernel_result_.singleCoreM + 1;
    along_n = dim / along_m;
    return 0;
}

}  // namespace matmul_tiling
