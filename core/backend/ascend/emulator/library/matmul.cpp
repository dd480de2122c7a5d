#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/cube/arithmetic.h"
#include "core/backend/ascend/emulator/launch.h"
#include "core/backend/ascend/emulator/library/matrices.h"

namespace evokernel_emu::library {
namespace {

constexpr std::int64_t kInputBufferBytes = 64 << 10;   // L0A, and L0B
constexpr std::int64_t kAccumulatorBytes = 128 << 10;  // L0C
constexpr std::int64_t kStagingBytes = 512 << 10;      // L1
constexpr std::int64_t kBiasTableEntries = 256;
constexpr std::int64_t kPanel = 384;  // how much of C, and of K, is held as floats at once
constexpr std::int64_t kPanelDepth = 512;

/// The base block that each object computed last.
std::vector<double>& accumulator_of(const MatmulState& state) {
    thread_local std::unordered_map<const MatmulState*, std::vector<double>> accumulators;
    return accumulators[&state];
}

Operation issue(const char* call, MatmulState& state) {
    // On a cube core, it starts with copies in, which come after the kernel's own.
    if (core().is_cube) wait_for(Pipe::Cube, Pipe::CopyIn);
    const Operation operation(call, Pipe::Cube);
    state.last_operation = core().timeline.issued(Pipe::Cube);
    return operation;
}

/// Nothing on a device checks these, and a small product may never reach the end of what it reserves.
void check_capacities(const MatmulState& state) {
    const auto& tiling = state.tiling;
    const bool has_bias = state.bias.place != Matrix::Place::Unset;
    if (has_bias && tiling.baseN > kBiasTableEntries) {
        warn("capacity",
             text_of("baseN is ", tiling.baseN, ", and the bias table holds ", kBiasTableEntries, " columns"),
             text_of("With a bias, keep baseN at ", kBiasTableEntries, " or less"));
    }
    const auto blocks = [](std::int64_t depth, std::int64_t step, std::int64_t step_along_k) {
        return std::max({std::int64_t{1}, depth, step * step_along_k});
    };
    const auto a = blocks(tiling.depthA1, tiling.stepM, tiling.stepKa);
    const auto b = blocks(tiling.depthB1, tiling.stepN, tiling.stepKb);
    const double bytes = (static_cast<double>(a) * tiling.baseM + static_cast<double>(b) * tiling.baseN) *
                             tiling.baseK * size_of(state.a.type) +
                         (has_bias ? tiling.baseN * size_of(state.bias.type) : 0);
    if (bytes <= kStagingBytes || !is_unreported("capacity", call_site())) return;
    warn("capacity",
         text_of(a, " base blocks of A and ", b, " of B", has_bias ? ", with the bias," : "", " take ",
                 std::ceil(bytes / 1024), " KiB of L1, which has ", kStagingBytes >> 10),
         "Lower depthA1 and depthB1 with their steps, or use smaller base blocks");
}

void check_ready(const MatmulState& state) {
    const auto& tiling = state.tiling;
    if (!state.is_served) {
        fault("matmul", "this Matmul would hang, since no cube core serves it",
              "Call REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling) first");
    }
    if (state.a.place == Matrix::Place::Unset || state.b.place == Matrix::Place::Unset)
        fault("matmul", "this Matmul lacks an operand", "Call SetTensorA and SetTensorB first");
    if (std::min({tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK, tiling.baseM, tiling.baseN,
                  tiling.baseK, tiling.N, tiling.Ka}) <= 0) {
        fault(
            "matmul-tiling",
            text_of("this core's share is ", tiling.singleCoreM, " x ", tiling.singleCoreN, " x ",
                    tiling.singleCoreK, ", in base blocks of ", tiling.baseM, " x ", tiling.baseN, " x ",
                    tiling.baseK, ", with N = ", tiling.N, " and Ka = ", tiling.Ka),
            "All must be positive: pass a filled TCubeTiling, and return early on cores that have no share");
    }
    const std::int64_t m = tiling.baseM;
    const std::int64_t n = tiling.baseN;
    const std::int64_t depth_bytes = std::int64_t{tiling.baseK} * size_of(state.a.type);
    if (m % 16 != 0 || n % 16 != 0 || depth_bytes % 32 != 0 ||
        m * depth_bytes * std::max(1, tiling.dbL0A) > kInputBufferBytes ||
        n * depth_bytes * std::max(1, tiling.dbL0B) > kInputBufferBytes ||
        m * n * 4 * std::max(1, tiling.dbL0C) > kAccumulatorBytes) {
        fault("matmul-tiling",
              text_of("base blocks of ", m, " x ", n, " x ", tiling.baseK, " do not suit the cube's buffers"),
              "Use multiples of 16 such that a block of A and one of B each fit in 64 KiB (32 KiB when "
              "double-buffered), and a block of C, as float, in 128 KiB");
    }
    check_capacities(state);
}

/// Operands in the unified buffer, and a result that goes there, wait for the pipes that use it.
void order_after_vector_core(const Matrix& matrix) {
    if (matrix.place != Matrix::Place::Local || core().is_cube) return;
    for (const Pipe pipe : {Pipe::Vector, Pipe::CopyIn, Pipe::CopyOut}) wait_for(Pipe::Cube, pipe);
}

/// Computes `part` of the core's share into `sums`, or adds it to them.
void compute(const Operation& operation, const MatmulState& state, const Rectangle& part, bool adds,
             std::vector<double>& sums) {
    const auto& tiling = state.tiling;
    if (!adds) sums.clear();
    sums.resize(part.height * part.width);
    if (!adds && state.bias.place != Matrix::Place::Unset) {
        const auto bias = load_part(operation, "bias", state.bias, {1, 0}, {0, part.left, 1, part.width});
        for (std::int64_t row = 0; row < part.height; ++row) std::ranges::copy(bias, &sums[row * part.width]);
    }
    for (std::int64_t first = 0; first < tiling.singleCoreK; first += kPanelDepth) {
        const std::int64_t depth = std::min(kPanelDepth, tiling.singleCoreK - first);
        auto a = load_part(operation, "A", state.a, stored_a(state), {part.top, first, part.height, depth});
        auto b = load_part(operation, "B", state.b, stored_b(state), {first, part.left, depth, part.width});
        if (!global_memory.holds_data) continue;
        if (state.is_hf32 && state.a.type == Type::Float) {
            round_to_hf32(a);
            round_to_hf32(b);
        }
        multiply_add(a.data(), b.data(), sums.data(), part.height, part.width, depth);
    }
}

/// The core's share of C, cut into tiles in the order that the tiling asks for.
struct Grid {
    const AscendC::tiling::TCubeTiling& tiling;
    std::int64_t height = tiling.baseM;
    std::int64_t width = tiling.baseN;
    std::int64_t down = (tiling.singleCoreM + height - 1) / height;
    std::int64_t across = (tiling.singleCoreN + width - 1) / width;

    std::int64_t size() const { return down * across; }
    Rectangle operator[](std::int64_t index) const {
        const std::int64_t top = (tiling.iterateOrder == 0 ? index % down : index / across) * height;
        const std::int64_t left = (tiling.iterateOrder == 0 ? index / down : index % across) * width;
        return {top, left, std::min(height, tiling.singleCoreM - top),
                std::min(width, tiling.singleCoreN - left)};
    }
};

/// Whole numbers become halves or bytes, and floats become bytes, only by a scale.
std::vector<double> scaled(const Operation& operation, const MatmulState& state, Type to,
                           const Rectangle& part, std::span<const double> sums) {
    std::vector<double> values(sums.begin(), sums.end());
    if (size_of(to) > (state.b.type == Type::Int8 ? 2 : 1)) return values;
    const auto* words = reinterpret_cast<const std::uint64_t*>(
        state.scales.place == Matrix::Place::Unset
            ? nullptr
            : touch_part(operation, "scales", state.scales, part.left * 8, part.width * 8, Touch::Read));
    for (std::size_t i = 0; global_memory.holds_data && i < values.size(); ++i)
        values[i] = quantised(values[i], words != nullptr ? words[i % part.width] : state.scale, to);
    return values;
}

void store(const Operation& operation, const MatmulState& state, const MatmulResult& result,
           std::int64_t offset, Rectangle part, std::span<const double> sums) {
    const auto& tiling = state.tiling;
    const auto values = scaled(operation, state, result.c.type, part, sums);
    Stored stored{tiling.M, state.c_pitch != 0 ? state.c_pitch : tiling.N};
    if (result.c.place == Matrix::Place::Local) stored = {tiling.singleCoreM, tiling.singleCoreN};
    if (result.is_sequential) {
        part.top = part.left = 0;
        stored = {part.height, part.width};
    }
    const std::int64_t block = result.aligns_rows ? 32 / size_of(result.c.type) : 1;
    store_part(operation, result, offset, {stored.rows, (stored.pitch + block - 1) / block * block}, part,
               values);
    // What the kernel signals after its Fixpipe comes after this.
    if (core().is_cube) wait_for(Pipe::Store, Pipe::Cube);
}

/// The whole of the core's share, `offset` elements into the result.
void compute_share(const Operation& operation, const MatmulState& state, const MatmulResult& result,
                   std::int64_t offset, bool is_own_call) {
    const Rectangle share{0, 0, state.tiling.singleCoreM, state.tiling.singleCoreN};
    charge_product(operation, state, share, is_own_call);
    charge_store(operation, state, share, result.c.type, false);
    const Grid grid = result.is_sequential ? Grid{state.tiling} : Grid{state.tiling, kPanel, kPanel};
    std::vector<double> sums;
    for (std::int64_t index = 0; index < grid.size(); ++index) {
        compute(operation, state, grid[index], false, sums);
        store(operation, state, result, offset, grid[index], sums);
        if (result.is_sequential) offset += std::ssize(sums);
    }
}

Matrix advanced(Matrix matrix, std::int64_t elements) {
    const auto bytes = elements * size_of(matrix.type);
    if (matrix.place == Matrix::Place::Local) matrix.local = after(matrix.local, bytes);
    if (matrix.place == Matrix::Place::Global)
        matrix.global = static_cast<const char*>(matrix.global) + bytes;
    return matrix;
}

bool compute_next_tile(MatmulState& state, bool adds) {
    const Grid grid{state.tiling};
    if (state.tile + 1 >= grid.size()) return false;
    const auto operation = issue("Iterate", state);
    const Rectangle part = grid[++state.tile];
    compute(operation, state, part, adds, accumulator_of(state));
    charge_product(operation, state, part);
    return true;
}

}  // namespace

void start_matmul(MatmulCores cores, const void* workspace) {
    if (cores == MatmulCores::CubeOnly)
        return is_declared_unmixed() || core().is_cube ? void() : declare_type(KernelType::MixedCube);
    if (workspace == nullptr || !is_workspace_split()) {
        fault("matmul", "REGIST_MATMUL_OBJ has no system workspace, through which the cores talk",
              "Reserve GetLibApiWorkSpaceSize() bytes (16 MiB) of workspace; in a direct launch, declare the "
              "parameter `__kfc_workspace__ GM_ADDR workspace`, since with SetSysWorkspace alone a device "
              "hangs. Or define ASCENDC_CUBE_ONLY");
    }
    serve_vector_cores();
}

void set_operand(MatmulState& state, Matrix MatmulState::* which, const Matrix& matrix, bool may_transpose,
                 bool is_in_global_memory) {
    if (matrix.place != Matrix::Place::Scalar &&
        (matrix.place == Matrix::Place::Global) != is_in_global_memory) {
        fault("matmul", "this operand is not where its MatmulType says",
              "Declare TPosition::GM for a GlobalTensor, and TPosition::VECOUT for a LocalTensor");
    }
    if (matrix.is_transposed && !may_transpose) {
        warn("matmul", "this operand is transposed, which its MatmulType does not allow for",
             "Set the MatmulType's fourth argument to true, and isTrans in the tiling");
    }
    if (which == &MatmulState::bias && state.tiling.isBias == 0)
        fault("matmul-tiling", "SetBias was called, but the tiling has no bias",
              "Call EnableBias(true) on the host, or set isBias to 1");
    order_after_vector_core(matrix);
    state.*which = matrix;
    state.tile = -1;
}

bool iterate(MatmulState& state, bool adds_to_last, bool waits) {
    check_ready(state);
    state.is_running_ahead = !waits && !adds_to_last;
    if (state.is_running_ahead) return state.tile + 1 < Grid{state.tiling}.size();
    if (adds_to_last && Grid{state.tiling}.size() > 1) {
        fault("matmul-tiling", "a partial sum spans several base blocks, and the accumulator holds only one",
              "Make singleCoreM and singleCoreN equal to baseM and baseN");
    }
    const bool has_tile = compute_next_tile(state, adds_to_last);
    if (waits) wait_for_cube(state);
    return has_tile;
}

void take_tile(MatmulState& state, const MatmulResult& result) {
    if (state.is_running_ahead ? !compute_next_tile(state, false) : state.tile < 0) {
        fault("matmul", "GetTensorC has no result to take",
              "Call it once for each base block, after Iterate has returned true");
    }
    order_after_vector_core(result.c);
    const auto operation = issue("GetTensorC", state);
    const Rectangle part = Grid{state.tiling}[state.tile];
    charge_store(operation, state, part, result.c.type, true);
    store(operation, state, result, 0, part, accumulator_of(state));
    if (result.waits) wait_for_cube(state);
}

void iterate_all(MatmulState& state, const MatmulResult& result) {
    check_ready(state);
    order_after_vector_core(result.c);
    compute_share(issue("IterateAll", state), state, result, 0, true);
    if (result.waits) wait_for_cube(state);
}

void iterate_batch(MatmulState& state, const MatmulResult& result, uint32_t batches_of_a,
                   uint32_t batches_of_b) {
    check_ready(state);
    const std::int64_t batches = std::max(batches_of_a, batches_of_b);
    if (std::min(batches_of_a, batches_of_b) == 0 || batches % std::min(batches_of_a, batches_of_b) != 0) {
        fault("matmul",
              text_of("IterateBatch is given ", batches_of_a, " matrices of A and ", batches_of_b, " of B"),
              "Make one count a multiple of the other");
    }
    order_after_vector_core(result.c);
    const auto operation = issue("IterateBatch", state);
    auto one = state;
    const auto& tiling = state.tiling;
    one.tiling.M = tiling.singleCoreM;
    one.tiling.N = tiling.singleCoreN;
    one.tiling.Ka = one.tiling.Kb = tiling.singleCoreK;
    auto dense = result;
    dense.is_sequential = false;
    for (std::int64_t batch = 0; batch < batches; ++batch) {
        one.a = advanced(state.a, batch * batches_of_a / batches * tiling.singleCoreM * tiling.singleCoreK);
        one.b = advanced(state.b, batch * batches_of_b / batches * tiling.singleCoreN * tiling.singleCoreK);
        one.bias = advanced(state.bias, batch * tiling.singleCoreN);
        compute_share(operation, one, dense, batch * tiling.singleCoreM * tiling.singleCoreN, batch == 0);
    }
    if (result.waits) wait_for_cube(state);
}

void wait_for_cube(const MatmulState& state) {
    auto& timeline = core().timeline;
    auto stamp = timeline.stamp(Pipe::Cube);
    stamp.done[index_of(Pipe::Cube)] = state.last_operation;  // and not another object's later ones
    timeline.wait(Pipe::Scalar, stamp);
}

}  // namespace evokernel_emu::library
