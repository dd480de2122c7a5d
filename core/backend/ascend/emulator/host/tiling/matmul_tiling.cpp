#include "tiling/matmul_tiling.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "core/backend/ascend/emulator/host/tiling/conversions.h"

namespace evokernel_host {
namespace {

constexpr int32_t kFractal = 16;
constexpr int32_t kInputBufferBytes = 64 << 10;   // L0A, and L0B
constexpr int32_t kAccumulatorBytes = 128 << 10;  // L0C
constexpr int32_t kStagingBytes = 510 << 10;      // L1, less room for a bias
constexpr int32_t kLocalResultBytes = 64 << 10;   // what a result may take of the unified buffer

int32_t pieces(int32_t extent, int32_t piece) { return (extent - 1) / piece + 1; }
int32_t round_up(int32_t extent, int32_t unit) { return pieces(extent, unit) * unit; }
int32_t or_else(int32_t given, int32_t otherwise) { return given > 0 ? given : otherwise; }

/// The lengths that one core's share of an axis might have.
std::set<int32_t> shares_of(const MatmulAxis& axis, int32_t cores) {
    if (axis.single > 0) return {std::min(axis.single, axis.computed)};
    const int32_t alignment = or_else(axis.alignment, kFractal);
    const int32_t least = std::max(axis.least_single, axis.base);
    std::set<int32_t> shares;
    for (int32_t parts = 1; parts <= cores; ++parts) {
        for (const int32_t unit : {alignment, round_up(or_else(axis.base, 1), alignment)}) {
            const int32_t even = round_up(std::max(pieces(axis.computed, parts), least), unit);
            const int32_t share = std::min(even, axis.computed);
            if (share <= or_else(axis.most_single, share)) shares.insert(share);
        }
    }
    return shares;
}

bool is_ragged(const MatmulAxis& axis, int32_t share) {
    return axis.computed % share != 0 || (axis.base > 0 && share != axis.computed && share % axis.base != 0);
}

/// A core's arithmetic and traffic. Even splits are worth some idle cores, and along N most of all, where a
/// tail breaks up every row.
double cost_of(const MatmulRequest& request, int32_t m, int32_t n) {
    const double work = static_cast<double>(m) * n + 64.0 * m + 65.0 * n;
    return work * (is_ragged(request.m, m) ? 1.5 : 1) * (is_ragged(request.n, n) ? 1.6 : 1);
}

/// The largest base block up to `limit`, or one of at least half that size that leaves no tail.
int32_t base_of(const MatmulAxis& axis, int32_t share, int32_t limit) {
    if (axis.base > 0) return axis.base;
    limit = std::min({limit, or_else(axis.most_base, limit), round_up(share, kFractal)});
    limit = std::max(kFractal, limit / kFractal * kFractal);
    for (int32_t base = limit; 2 * base >= limit; base -= kFractal) {
        if (share % base == 0) return base;
    }
    return limit;
}

/// Shares a product among the cores and cuts each share into base blocks, within the documented limits. The
/// real search is not published, so its choices may differ. Nothing if the request cannot be met.
std::optional<AscendC::tiling::TCubeTiling> split_product(MatmulRequest request) {
    for (MatmulAxis* axis : {&request.m, &request.n, &request.k}) {
        axis->computed = or_else(axis->computed, axis->whole);
        axis->whole = or_else(axis->whole, axis->computed);
        if (axis->computed <= 0) return std::nullopt;
    }
    AscendC::tiling::TCubeTiling tiling;
    double lowest = HUGE_VAL;
    for (const int32_t m : shares_of(request.m, request.cores)) {
        for (const int32_t n : shares_of(request.n, request.cores)) {
            const int64_t cores = int64_t{pieces(request.m.computed, m)} * pieces(request.n.computed, n);
            const bool is_fixed = request.m.single > 0 && request.n.single > 0;
            if ((cores > request.cores && !is_fixed) || cost_of(request, m, n) >= lowest) continue;
            lowest = cost_of(request, m, n);
            tiling.usedCoreNum = static_cast<int32_t>(std::min<int64_t>(cores, request.cores));
            tiling.singleCoreM = m;
            tiling.singleCoreN = n;
        }
    }
    if (tiling.usedCoreNum == 0) return std::nullopt;
    tiling.singleCoreK = or_else(request.k.single, request.k.computed);

    const int32_t accumulator = or_else(request.accumulator_bytes, kAccumulatorBytes);
    const int32_t local =
        request.result_is_local ? or_else(request.local_bytes, kLocalResultBytes) : accumulator;
    const int32_t elements = std::min(accumulator, local) / 4;
    tiling.baseM =
        base_of(request.m, tiling.singleCoreM, std::min(128, elements / or_else(request.n.base, kFractal)));
    tiling.baseN = base_of(request.n, tiling.singleCoreN, std::min(256, elements / tiling.baseM));
    const int32_t deepest = kInputBufferBytes / std::max(tiling.baseM, tiling.baseN) / request.element_bytes;
    if (int64_t{tiling.baseM} * tiling.baseN * 4 > accumulator || deepest < kFractal ||
        tiling.baseM > round_up(tiling.singleCoreM, kFractal) ||
        tiling.baseN > round_up(tiling.singleCoreN, kFractal))
        return std::nullopt;
    const int32_t unit = request.element_bytes == 1 ? 2 * kFractal : kFractal;
    tiling.baseK = std::clamp(deepest / 2 / unit * unit, unit, round_up(tiling.singleCoreK, unit));

    tiling.M = request.m.whole;
    tiling.N = request.n.whole;
    tiling.Ka = request.k.whole;
    tiling.Kb = or_else(request.kb, request.k.whole);
    tiling.isBias = request.has_bias ? 1 : 0;
    tiling.iterateOrder = request.goes_along_n ? 1 : 0;
    tiling.stepM = tiling.stepN = tiling.dbL0C = tiling.batchM = tiling.batchN = 1;
    tiling.singleBatchM = tiling.singleBatchN = 1;
    const int32_t step_bytes = (tiling.baseM + tiling.baseN) * tiling.baseK * request.element_bytes;
    tiling.stepKa = tiling.stepKb =
        std::clamp(kStagingBytes / 2 / step_bytes, 1, std::min(4, pieces(tiling.singleCoreK, tiling.baseK)));
    tiling.depthA1 = tiling.depthB1 = 2 * tiling.stepKa;
    tiling.dbL0A = tiling.dbL0B = 2 * tiling.baseK <= deepest ? 2 : 1;
    return tiling;
}

}  // namespace
}  // namespace evokernel_host

namespace matmul_tiling {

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
