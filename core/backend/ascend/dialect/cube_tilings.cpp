#include <map>

#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/dialect/cube.h"
#include "core/backend/ascend/dialect/cube_costs.h"
#include "core/backend/ascend/dialect/tilings.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::size_t kBlockingsProposed = 6;
constexpr std::int64_t kFractal = 16;
constexpr std::int64_t kLongestBase = 256;
constexpr std::int64_t kOperandBytes = 32 << 10;  // half of L0A or L0B
constexpr std::int64_t kMostSums = 32 << 10;      // L0C
constexpr std::int64_t kLongestBias = 256;        // the bias table

struct Blocking {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t base_rows = 0;
    std::int64_t base_columns = 0;
    std::int64_t base_depth = 0;
};

struct Sizes {
    std::int64_t batches = 1;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    std::int64_t element_bytes = 0;
    bool has_bias = false;
    evokernel_emu::CoreCosts chip;
};

/// Rough cycles for the busiest core: a call, the slowest of its pipes, and the results' way out.
std::int64_t cycles_of(const Blocking& block, const Sizes& sizes, std::int64_t cores) {
    const auto& chip = sizes.chip;
    const auto depth = round_up(sizes.depth, kFractal);
    const auto bases = block.rows / block.base_rows * (block.columns / block.base_columns);
    const auto load = [&](std::int64_t lines, std::int64_t length) {
        return real(lines) *
               std::max(chip.cube_row, real(length * sizes.element_bytes) / chip.cube_bytes_per_cycle);
    };
    const auto products = block.base_rows * block.base_columns * depth;
    const double loading = load(block.base_rows, depth) + load(depth, block.base_columns);
    const double each = std::max({real(products) / (sizes.element_bytes == 4 ? 1024 : 4096), loading,
                                  chip.matmul_step * real(divide_up(depth, block.base_depth))});
    const auto parts =
        sizes.batches * divide_up(sizes.rows, block.rows) * divide_up(sizes.columns, block.columns);
    // All cores' loads share L2, so less of them is better even where they are hidden.
    const double part = chip.matmul_call + real(bases) * (each + loading / 4 + chip.matmul_step) +
                        real(block.rows * block.columns) / 128;
    return static_cast<std::int64_t>(real(divide_up(parts, cores)) * part +
                                     chip.launch_of_core * real(std::min(parts, cores)));
}

/// The lengths of a block that is made of such bases.
std::vector<std::int64_t> blocks_of_base(std::int64_t base, std::int64_t extent, const Cut& asked) {
    if (asked.base != 0 && asked.base != base) return {};
    if (asked.block != 0)
        return asked.block % base == 0 && asked.block < extent + base ? std::vector{asked.block}
                                                                      : std::vector<std::int64_t>{};
    std::vector<std::int64_t> lengths;
    for (std::int64_t count = 1; count == 1 || count * base < 2 * extent; count *= 2)
        lengths.push_back(std::min(count, divide_up(extent, base)) * base);
    return lengths;
}

std::multimap<std::int64_t, Blocking> fastest_blockings(const Sizes& sizes, const Tiling& asked,
                                                        std::int64_t cores, std::size_t count) {
    std::multimap<std::int64_t, Blocking> best;
    for (auto rows = kFractal; rows <= std::min(kLongestBase, round_up(sizes.rows, kFractal));
         rows += kFractal) {
        const auto downs = blocks_of_base(rows, sizes.rows, asked.rows);
        const auto widest = std::min({sizes.has_bias ? kLongestBias : 2 * kLongestBase, kMostSums / rows,
                                      round_up(sizes.columns, kFractal)});
        for (auto columns = kFractal; columns <= widest && !downs.empty(); columns += kFractal) {
            const auto deepest =
                kOperandBytes / sizes.element_bytes / std::max(rows, columns) / kFractal * kFractal;
            const auto depth = std::min(
                deepest,
                round_up(asked.depth.block != 0 ? std::min(asked.depth.block, sizes.depth) : sizes.depth,
                         kFractal));
            const auto acrosses = blocks_of_base(columns, sizes.columns, asked.columns);
            for (const auto down : downs) {
                for (const auto across : acrosses) {
                    const Blocking block{down, across, rows, columns, depth};
                    const auto cycles = cycles_of(block, sizes, cores);
                    if (best.size() < count || cycles < best.rbegin()->first) best.emplace(cycles, block);
                    if (best.size() > count) best.erase(std::prev(best.end()));
                }
            }
        }
    }
    return best;
}

}  // namespace

std::vector<Tiling> cube_tilings(const Site& site, const Tiling& asked, bool all) {
    const auto cube = as_cube_product(site.plan, site.nest);
    if (!cube) return {};
    const auto& stage = site.nest.stages.front();
    const auto rows = stage.extents[cube->rows].largest();
    const auto columns = stage.extents[cube->columns].largest();
    const Sizes sizes{stage.results().largest() / (rows * columns),
                      rows,
                      columns,
                      stage.extents[cube->depth].largest(),
                      element_bytes(site.plan.buffers[cube->left.buffer].dtype),
                      cube->bias.has_value(),
                      costs_of(site.hardware)};
    const auto cores = cores_asked(asked, site.hardware.cores / 2);
    auto blockings = fastest_blockings(sizes, asked, cores, all ? kBlockingsProposed : 1);
    if (blockings.empty()) blockings = fastest_blockings(sizes, {}, cores, 1);

    Contraction product{cube->left,   cube->right,     axis_range(0, stage.kept),
                        {cube->rows}, {cube->columns}, axis_range(stage.kept, stage.extents.size())};
    std::erase_if(product.batch,
                  [&](std::size_t axis) { return axis == cube->rows || axis == cube->columns; });
    std::vector<Tiling> found;
    for (const auto& [cycles, block] : blockings) {
        found.push_back(
            {.form = Tiling::Form::Product,
             .bind = asked.bind == Wish::No ? Wish::No : Wish::Must,
             .sharers = asked.bind == Wish::No ? 0 : cores,
             .shifts_taps = product.depth.size() > 1,
             .rows = {block.rows, block.base_rows},
             .columns = {block.columns, block.base_columns},
             .depth = {block.base_depth},
             .product = product,
             .cycles = static_cast<double>(cycles),
             .reasons = {{"split", "a block is whole bases, which are multiples of 16 that fit L0"},
                         {"vectorise", "it is on the cube"}}});
    }
    return found;
}

}  // namespace evokernel::compiler::ascend
