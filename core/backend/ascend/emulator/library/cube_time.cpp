#include <algorithm>
#include <cmath>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/cube/arithmetic.h"
#include "core/backend/ascend/emulator/global_copy.h"
#include "core/backend/ascend/emulator/launch.h"
#include "core/backend/ascend/emulator/library/matrices.h"

namespace evokernel_emu::library {
namespace {

constexpr double kFractal = 16;
// The scalar unit's work for each base block along K and for each block of C, beside that under MDL.
constexpr double kStepUnderNorm = 1.8;
constexpr double kStaticScalarWork = 0.65;
constexpr double kTileCycles = 400;
constexpr double kStoreLeftByUnitFlag = 0.25;
// From a vector core, each call is a message to the cube core and an answer.
constexpr double kShareOfCallOnCube = 0.15;

double call_cycles() { return chip.costs.matmul_call * (core().is_cube ? kShareOfCallOnCube : 1); }

double pieces(double extent, double piece) { return std::ceil(extent / piece); }
double whole_fractals(std::int64_t extent) {
    return pieces(static_cast<double>(extent), kFractal) * kFractal;
}

/// One operand's way from global memory through L1.
struct Feed {
    const MatmulState& state;
    const Matrix& matrix;
    Stored stored;
    bool runs_along_k;
    double extent;  ///< along M for A, and along N for B
    double base;
    double share;  ///< the core's, on that axis
    double whole;  ///< on the other axis, which other cores share this operand over
    double other_share;
    double passes;           ///< the base blocks of C on the other axis
    bool is_reused_at_once;  ///< those come one after another
    double depth;
    double step;

    double size() const { return size_of(matrix.type); }
    double k() const { return state.tiling.singleCoreK; }
    double steps() const { return pieces(k(), state.tiling.baseK); }
    double blocks_in_copy() const { return state.habits.loads_several ? std::max(1.0, step) : 1; }
    bool is_double_buffered() const { return depth >= 2 * blocks_in_copy() || blocks_in_copy() >= steps(); }

    /// How many times the part's strip is loaded. What L1 keeps is spread over all that uses it.
    double loads(double other_extent) const {
        const bool is_kept = depth >= steps() * (is_reused_at_once ? 1 : pieces(share, base));
        return is_kept ? std::min(1.0, other_extent / other_share) : passes;
    }

    double bytes(double other_extent) const {
        return matrix.place == Matrix::Place::Scalar ? 0 : extent * k() * size() * loads(other_extent);
    }

    double cycles(double other_extent) const {
        const double row_bytes =
            matrix.is_nz ? kFractalBytes
                         : size() * (runs_along_k ? std::min(k(), state.tiling.baseK * blocks_in_copy())
                                                  : std::min(base, extent));
        const double straddling = matrix.is_nz ? 0
                                               : straddling_bytes(stored.pitch * size_of(matrix.type),
                                                                  static_cast<std::uint64_t>(row_bytes));
        // Of the pieces of C that share it, only some are in progress at once.
        const auto& tiling = state.tiling;
        const double all = pieces(tiling.M, tiling.singleCoreM) * pieces(tiling.N, tiling.singleCoreN);
        const auto cores = static_cast<double>(std::min<std::int64_t>(block_count(), chip.cube_cores));
        const double sharers =
            std::min(cores, pieces(whole, other_share) * std::sqrt(std::min(1.0, cores / all)));
        return bytes(other_extent) / row_bytes * cube_row_cycles(row_bytes + straddling) *
               costs::contention(std::max(sharers, 1.0));
    }
};

}  // namespace

void charge_product(const Operation& operation, const MatmulState& state, const Rectangle& part,
                    bool is_own_call) {
    const auto& tiling = state.tiling;
    const auto height = static_cast<double>(part.height);
    const auto width = static_cast<double>(part.width);
    const double down = pieces(height, tiling.baseM);
    const double across = pieces(width, tiling.baseN);
    const auto number = [](auto figure) { return static_cast<double>(figure); };
    const Feed left{state,
                    state.a,
                    stored_a(state),
                    !state.a.is_transposed,
                    height,
                    number(tiling.baseM),
                    number(tiling.singleCoreM),
                    number(tiling.N),
                    number(tiling.singleCoreN),
                    across,
                    tiling.iterateOrder != 0 || tiling.singleCoreM <= tiling.baseM,
                    number(tiling.depthA1),
                    number(tiling.stepKa)};
    const Feed right{state,
                     state.b,
                     stored_b(state),
                     state.b.is_transposed,
                     width,
                     number(tiling.baseN),
                     number(tiling.singleCoreN),
                     number(tiling.M),
                     number(tiling.singleCoreM),
                     down,
                     tiling.iterateOrder == 0 || tiling.singleCoreN <= tiling.baseN,
                     number(tiling.depthB1),
                     number(tiling.stepKb)};
    const double m = whole_fractals(part.height);
    const double n = whole_fractals(part.width);
    const double k = whole_fractals(tiling.singleCoreK);
    const double steps = down * across * left.steps();
    const double scalar_share = state.habits.is_static ? kStaticScalarWork : 1;

    const double multiplying = m * n * k / products_per_cycle(state.a.type, state.is_hf32);
    const double staging =
        k * left.size() * (m * across / costs::kLeftBytesPerCycle + n * down / costs::kRightBytesPerCycle);
    const double issuing =
        steps * chip.costs.matmul_step * (state.habits.loads_several ? 1 : kStepUnderNorm) * scalar_share;
    double loading = left.cycles(width) + right.cycles(height);
    // With one buffer in L1, a copy waits until the last has gone on to L0.
    if (!left.is_double_buffered() || !right.is_double_buffered())
        loading += staging +
                   steps / std::min(left.blocks_in_copy(), right.blocks_in_copy()) * chip.costs.copy_latency;
    const double computing =
        std::min(tiling.dbL0A, tiling.dbL0B) == 1 ? multiplying + staging : std::max(multiplying, staging);
    // The core's own pipes overlap, so the slowest sets the pace, once its first copy has arrived.
    const double copies = pieces(steps, std::max(left.blocks_in_copy(), right.blocks_in_copy()));
    const double filling = core().timeline.has_multiplied()
                               ? 0
                               : chip.costs.copy_latency + std::min(computing, loading) / copies;
    const double cycles =
        filling + std::max({computing, loading, issuing}) + down * across * kTileCycles * scalar_share;
    // The second vector core of a pair waits while their cube core serves the first.
    const auto turns = static_cast<double>(1 + block_index() % cores_per_block());
    operation.charge((is_own_call ? call_cycles() : 0) + turns * cycles,
                     left.bytes(width) + right.bytes(height));
    core().timeline.note_multiplying(multiplying);
}

void charge_store(const Operation& operation, const MatmulState& state, const Rectangle& part, Type c_type,
                  bool is_own_call) {
    const auto bytes = static_cast<double>(part.height * part.width * size_of(c_type));
    const double rows =
        static_cast<double>(part.height) * pieces(static_cast<double>(part.width), state.tiling.baseN);
    const bool overlaps =
        (!is_own_call || core().is_cube) && (state.habits.has_unit_flag || state.tiling.dbL0C == 2);
    const double cycles = std::max(bytes / costs::kStoreBytesPerCycle, rows * chip.costs.cube_row);
    operation.charge(cycles * (overlaps ? kStoreLeftByUnitFlag : 1) + (is_own_call ? call_cycles() : 0),
                     bytes, is_own_call ? cycles : 0);
}

}  // namespace evokernel_emu::library
