#include "core/backend/cpu/emit/blocking.h"

#include <algorithm>

#include "core/compiler/ir/size.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kPlainCachePercent = 50;
constexpr std::int64_t kDeepestBlock = 1024;
constexpr std::int64_t kShallowDepth = 64;
constexpr std::int64_t kWidestBlock = 256;
constexpr std::int64_t kMostSums = 64 << 10;  // a block's running sums live on the stack
constexpr std::int64_t kTallestTile = 8;      // each row of a tile takes a register for its address
constexpr double kEvenEnough = 0.95;

/// The size of the fewest equal parts of `extent` that are at most about `most`, in multiples of `unit`.
std::int64_t even_part(std::int64_t extent, std::int64_t most, std::int64_t unit) {
    return round_up(divide_up(extent, divide_up(extent, std::max(most / unit, std::int64_t{1}) * unit)),
                    unit);
}

std::int64_t tile_vectors(std::int64_t columns, const Knobs& knobs, const Hardware& hardware) {
    const auto vectors = divide_up(columns, hardware.vector_lanes);
    if (knobs.gemm_vectors != 0) return std::min(knobs.gemm_vectors, vectors);
    // A last panel of one vector has too few sums to keep the multipliers busy.
    const std::int64_t usual = hardware.vector_registers / 8;
    const bool widens = vectors < 5 * usual && vectors % usual == 1 && vectors % (usual + 1) != 1;
    return std::min(widens ? usual + 1 : usual, vectors);
}

}  // namespace

Blocking choose_blocking(const ProductSizes& sizes, const Knobs& knobs, const Hardware& hardware, int cores) {
    Blocking block;
    // The registers hold the tile's sums, one row of the packed panel, and one broadcast element.
    block.tile_vectors = tile_vectors(sizes.columns, knobs, hardware);
    block.tile_rows =
        std::min({(hardware.vector_registers - 1) / block.tile_vectors - 1, kTallestTile, sizes.rows});

    const auto panel = block.tile_vectors * hardware.vector_lanes;
    const auto percent = knobs.gemm_cache_percent != 0 ? knobs.gemm_cache_percent : kPlainCachePercent;
    block.depth = even_part(sizes.depth, kDeepestBlock / sizes.taps, sizes.taps == 1 ? 4 : 1);
    const auto fitting = hardware.local_bytes * percent / 100 / 4 / block.depth / sizes.taps;
    // A shallow product is bound by its stores, which want long runs.
    const auto widest = sizes.depth * sizes.taps <= kShallowDepth ? 4 * kWidestBlock : kWidestBlock;
    block.columns = even_part(sizes.columns, std::min(fitting, widest), panel);

    // Each block of rows packs the same columns again, so rows are cut only to load the cores evenly.
    for (auto cuts = block.depth < sizes.depth ? divide_up(sizes.rows * block.columns, kMostSums) : 1;;
         ++cuts) {
        block.rows = round_up(divide_up(sizes.rows, cuts), block.tile_rows);
        const auto blocks =
            sizes.batches * divide_up(sizes.rows, block.rows) * divide_up(sizes.columns, block.columns);
        const auto evenness = static_cast<double>(blocks) / static_cast<double>(round_up(blocks, cores));
        if (evenness >= kEvenEnough || block.rows <= 8 * block.tile_rows) return block;
    }
}

}  // namespace evokernel::compiler
