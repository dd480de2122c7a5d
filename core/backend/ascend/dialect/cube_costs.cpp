#include "core/backend/ascend/dialect/cube_costs.h"

#include <cmath>

#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/dialect/costs.h"
#include "core/backend/ascend/emulator/costs.h"

namespace evokernel::compiler::ascend {
namespace {

namespace costs = evokernel_emu::costs;

constexpr std::int64_t kSumsInBase = 16 << 10;  // in a base
constexpr std::int64_t kSlabBytes = 128 << 10;
constexpr std::int64_t kUsualLineBytes = 512;  // a shorter line takes nearly as long to copy
constexpr std::int64_t kLongestBlockSide = 512;
constexpr double kL2BytesPerCycle = 117;  // for each cube core
constexpr double kLanesOfPlainCall = 60;
constexpr double kCyclesOfCall = 150;  // of the scalar unit

}  // namespace

std::optional<CubeBlock> CubeBlock::of(std::int64_t rows, std::int64_t columns, DType type,
                                       std::int64_t slab) {
    const auto bytes = element_bytes(type);
    const auto longest = std::max(rows, columns);
    const auto area = rows * columns;
    if (rows % 16 != 0 || columns % 16 != 0 || longest > kLongestBlockSide || area > 2 * kSumsInBase ||
        (area > kSumsInBase && longest % (bytes == 1 ? 64 : 32) != 0))
        return std::nullopt;
    const auto deepest = kSlabBytes / bytes / round_up(longest, 32) / 32 * 32;
    return CubeBlock{rows, columns,
                     std::min(slab != 0 ? round_up(slab, 32) : kUsualLineBytes / bytes, deepest)};
}

CubeCosts::CubeCosts(const Hardware& hardware, DType type)
    : chip_(costs_of(hardware)), cube_cores_(hardware.cores / 2), type_(type) {}

CubeWork CubeCosts::work(const CubeBlock& block, std::int64_t depth, bool left_along, bool right_along,
                         std::int64_t result_bytes, std::int64_t count) const {
    const auto bytes = element_bytes(type_);
    const auto lines = [&](std::int64_t how_many, std::int64_t length) {
        return real(how_many) * std::max(chip_.cube_row, real(length) / chip_.cube_bytes_per_cycle);
    };
    const auto copy = [&](std::int64_t length) {
        const auto side = [&](std::int64_t extent, bool is_along) {
            return is_along ? lines(extent, length * bytes) : lines(length, extent * bytes);
        };
        return side(block.rows, left_along) + side(block.columns, right_along);
    };
    const auto rest = depth % block.slab;
    const double slabs = real(count * divide_up(depth, block.slab));
    const double copying =
        real(count) * (real(depth / block.slab) * copy(block.slab) + (rest > 0 ? copy(rest) : 0));
    const double terms = real(count * round_up(depth, 32 / bytes));
    const double multiplying =
        real(block.rows * block.columns) * terms / (bytes == 4 ? 1024 : 8192 / real(bytes)) +
        slabs * 4 * costs::kCubeStart;
    const double loading = terms * real(bytes) *
                               (real(block.rows) / costs::kLeftBytesPerCycle +
                                real(block.columns) / costs::kRightBytesPerCycle) +
                           slabs * kCyclesOfCall;
    const double storing = lines(block.rows, block.columns * result_bytes);
    // A slab's buffer is not free until the cube has been through it.
    const double in_turn = (copying + std::max(multiplying, loading) + slabs * chip_.copy_latency) / 2;
    return {.cycles = std::max({multiplying + storing / 8, copying, loading, storing, in_turn}),
            .bytes = real((block.rows + block.columns) * count * depth * bytes +
                          block.rows * block.columns * result_bytes),
            .start = copy(std::min(depth, block.slab)) + chip_.copy_latency,
            .end = storing + costs::kCopyOutLatency};
}

double CubeCosts::launch(double cycles, double bytes, std::int64_t cores) const {
    const double in_l2 = bytes / (kL2BytesPerCycle * real(cube_cores_));
    return std::cbrt(std::pow(cycles, 3) + std::pow(in_l2, 3)) + chip_.launch_of_core * real(cores);
}

double CubeCosts::vector_cycles(std::span<const Stage> stages, std::size_t narrow_axes, double elements,
                                double tile) const {
    std::vector<Instruction> done;
    double cycles = 0;
    for (const auto& stage : stages) {
        const double calls = calls_in(stage.value, done) + (stage.reduces() ? 2 : 0);
        const bool is_wide = stage.extents.size() > narrow_axes;
        cycles += calls * (chip_.vector_start + (is_wide ? tile / kLanesOfPlainCall : 0));
    }
    cycles += chip_.vector_start + tile / kLanesOfPlainCall;
    return std::ceil(elements / tile) * std::max(cycles, tile * 4 / chip_.copy_bytes_per_cycle);
}

double CubeCosts::handing_over() const {
    return costs::kCopyOutLatency + costs::kCrossCoreFlag + chip_.copy_latency;
}

}  // namespace evokernel::compiler::ascend
