#include <algorithm>
#include <cmath>

#include "core/backend/ascend/emulator/library/matrices.h"

namespace evokernel_emu::library {
namespace {

constexpr double kFractal = 16;
constexpr double kLeftBytesPerCycle = 256;   // L1 to L0A
constexpr double kRightBytesPerCycle = 128;  // L1 to L0B
constexpr double kLoadBytesPerCycle = 72;    // global memory to L1, through the shared cache
constexpr double kShortestRowBytes = 208;    // a shorter row takes as long to load
constexpr double kStoreBytesPerCycle = 128;
constexpr double kCachedBytes = 256 << 10;  // an operand of up to half of L1 is loaded only once
constexpr double kCallCycles = 900;         // a message to the cube core, and its answer
constexpr double kTileCycles = 400;
constexpr double kStepCycles = 120;

double products_per_cycle(const MatmulState& state) {
    if (state.a.type == Type::Float) return state.is_hf32 ? 2048 : 1024;
    return state.a.type == Type::Int8 ? 8192 : 4096;
}

}  // namespace

void charge_product(const Operation& operation, const MatmulState& state, const Rectangle& part) {
    const auto& tiling = state.tiling;
    const auto pieces = [](auto extent, double piece) {
        return std::ceil(static_cast<double>(extent) / piece);
    };
    const double m = pieces(part.height, kFractal) * kFractal;
    const double n = pieces(part.width, kFractal) * kFractal;
    const double k = pieces(tiling.singleCoreK, kFractal) * kFractal;
    const double size = size_of(state.a.type);

    // Each base block of C takes a strip of A and a strip of B.
    const double left_bytes = m * k * size * pieces(n, tiling.baseN);
    const double right_bytes = k * n * size * pieces(m, tiling.baseM);
    const double left_once = m * k * size * n / std::max<double>(n, tiling.singleCoreN);
    const double right_once = k * n * size * m / std::max<double>(m, tiling.singleCoreM);
    const double left_loaded = tiling.singleCoreM * k * size <= kCachedBytes ? left_once : left_bytes;
    const double right_loaded = tiling.singleCoreN * k * size <= kCachedBytes ? right_once : right_bytes;
    const auto load_cycles = [&](double bytes, bool runs_along_k, double base, double steps) {
        const double row_bytes = size * (runs_along_k ? tiling.baseK * std::max(1.0, steps) : base);
        return bytes * std::max(1.0, kShortestRowBytes / row_bytes) / kLoadBytesPerCycle;
    };
    const double loading = load_cycles(left_loaded, !state.a.is_transposed, tiling.baseM, tiling.stepKa) +
                           load_cycles(right_loaded, state.b.is_transposed, tiling.baseN, tiling.stepKb);
    const double tiles = pieces(m, tiling.baseM) * pieces(n, tiling.baseN);

    // The core's own pipes overlap, so the slowest sets the pace.
    const double cycles = std::max({m * n * k / products_per_cycle(state),
                                    left_bytes / kLeftBytesPerCycle + right_bytes / kRightBytesPerCycle,
                                    loading, tiles * (kTileCycles + kStepCycles * pieces(k, tiling.baseK))});
    // The second vector core of a pair waits while their cube core serves the first.
    const auto turns = static_cast<double>(1 + block_index() % vector_cores_per_block());
    operation.charge(kCallCycles + turns * cycles, left_loaded + right_loaded);
}

void charge_store(const Operation& operation, const Rectangle& part, Type c_type, bool is_own_call) {
    const auto bytes = static_cast<double>(part.height * part.width * size_of(c_type));
    operation.charge(bytes / kStoreBytesPerCycle + (is_own_call ? kCallCycles : 0), bytes);
}

}  // namespace evokernel_emu::library
