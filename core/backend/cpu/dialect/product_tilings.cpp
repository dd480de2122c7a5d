#include "core/backend/cpu/dialect/dots.h"
#include "core/backend/cpu/dialect/tilings.h"

namespace evokernel::compiler::cpu {
namespace {

constexpr std::int64_t kMostTaps = 4096;
constexpr std::int64_t kPlainCachePercent = 50;
constexpr std::int64_t kDeepestBlock = 1024;
constexpr std::int64_t kShallowDepth = 64;
constexpr std::int64_t kWidestBlock = 256;
constexpr std::int64_t kTallestTile = 8;  // each row of a tile takes a register for its address
constexpr std::int64_t kMostTileVectors = 5;
constexpr std::int64_t kWidestPanel = 16 * kMostTileVectors;
constexpr double kEvenEnough = 0.95;

// A block's running sums and its panels live on the stack.
constexpr std::int64_t kMostSums = 64 << 10;
constexpr std::int64_t kMostPanelFloats = 512 << 10;

/// A product's sizes, at their largest. Its depth is `depth` steps of `taps` terms each.
struct ProductSizes {
    std::int64_t batches = 1;
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t depth = 1;
    std::int64_t taps = 1;
    std::int64_t in_lane = 1;  ///< steps of depth
};

/// The size of the fewest equal parts of `extent` that are at most about `most`, in multiples of `unit`.
std::int64_t even_part(std::int64_t extent, std::int64_t most, std::int64_t unit) {
    return round_up(divide_up(extent, divide_up(extent, std::max(most / unit, std::int64_t{1}) * unit)),
                    unit);
}

std::int64_t tile_vectors(std::int64_t columns, std::int64_t asked, const Hardware& hardware) {
    const auto vectors = divide_up(columns, hardware.vector_lanes);
    if (asked != 0) return std::min({asked, vectors, kMostTileVectors});
    // A last panel of one vector has too few sums to keep the multipliers busy.
    const std::int64_t usual = hardware.vector_registers / 8;
    const bool widens = vectors < 5 * usual && vectors % usual == 1 && vectors % (usual + 1) != 1;
    return std::min(widens ? usual + 1 : usual, vectors);
}

void choose_blocks(Tiling& tiling, const ProductSizes& sizes, const Tiling& asked, const Hardware& hardware,
                   int cores) {
    auto &rows = tiling.rows, &columns = tiling.columns, &depth = tiling.depth;
    // The registers hold the tile's sums, one row of the packed panel, and one broadcast element.
    columns.unroll = tile_vectors(sizes.columns, asked.columns.unroll, hardware);
    rows.unroll =
        std::min({(hardware.vector_registers - 1) / columns.unroll - 1, sizes.rows,
                  asked.rows.unroll != 0 ? std::min(asked.rows.unroll, kTallestTile) : kTallestTile});
    const auto panel = columns.unroll * hardware.vector_lanes;

    depth.block = asked.depth.block != 0
                      ? std::min({asked.depth.block, round_up(sizes.depth, 4), kMostTaps / sizes.taps})
                      : even_part(sizes.depth, kDeepestBlock / sizes.taps, sizes.taps == 1 ? 4 : 1);
    depth.block = round_up(depth.block, sizes.in_lane);
    const auto percent = asked.column_percent != 0 ? asked.column_percent : kPlainCachePercent;
    const auto fitting = hardware.local_bytes * percent / 100 / 4 * sizes.in_lane / depth.block / sizes.taps;
    // A shallow product is bound by its stores, which want long runs.
    const auto widest = sizes.depth * sizes.taps <= kShallowDepth ? 4 * kWidestBlock : kWidestBlock;
    columns.block = asked.columns.block != 0 ? asked.columns.block
                                             : even_part(sizes.columns, std::min(fitting, widest), panel);
    columns.block = round_up(std::min({columns.block, sizes.columns, 8 * kWidestBlock,
                                       kMostPanelFloats / depth.block / sizes.taps}),
                             panel);

    const bool keeps_sums = depth.block < sizes.depth;
    if (asked.rows.block != 0) {
        rows.block = round_up(
            std::min({asked.rows.block, sizes.rows, keeps_sums ? 2 * kMostSums / columns.block : sizes.rows}),
            rows.unroll);
        return;
    }
    // Each block of rows packs the same columns again, so rows are cut only to load the cores evenly.
    for (auto cuts = keeps_sums ? divide_up(sizes.rows * columns.block, kMostSums) : 1;; ++cuts) {
        rows.block = round_up(divide_up(sizes.rows, cuts), rows.unroll);
        const auto blocks =
            sizes.batches * divide_up(sizes.rows, rows.block) * divide_up(sizes.columns, columns.block);
        const auto evenness = static_cast<double>(blocks) / static_cast<double>(round_up(blocks, cores));
        if (evenness >= kEvenEnough || rows.block <= 8 * rows.unroll) return;
    }
}

/// Why the right operand cannot be packed once; empty if it can.
std::string_view why_not_prepacked(const Site& site, const Contraction& product, bool wants_dots) {
    const auto& buffer = site.plan.buffers[product.right.buffer];
    if ((!buffer.is_weight && buffer.storage != Storage::Prepared) || site.plan.is_prepared(site.nest))
        return "the operand that it packs must be a weight or prepared, which needs --eval";
    const bool has_dots = wants_dots && why_not_in_dots(site, product).empty();
    if (product.computed_right || (buffer.dtype != DType::Float32 && !has_dots))
        return "that would widen its weights in memory";
    const auto& stage = site.nest.stages.front();
    const auto is_fixed = [&](std::size_t axis) {
        return product.right.strides[axis] == 0 ||
               (product.right.strides[axis] * stage.extents[axis]).is_fixed();
    };
    return product.right.offset.is_fixed() &&
                   std::ranges::all_of(axis_range(0, stage.extents.size()), is_fixed) &&
                   stage.terms().is_fixed()
               ? ""
               : "its weights are taken in slices, or their sizes vary";
}

Tiling product_tiling(const Site& site, Contraction product, const Tiling& asked, int cores) {
    const auto& stage = site.nest.stages.front();
    const auto extent_of = [&](const Axes& axes) {
        return element_count(pick(stage.extents, axes)).largest();
    };
    using Operand = Tiling::Operand;
    // An operand that is contiguous in depth can be read in place, so the smaller one may be the one to pack.
    const bool may_swap = product.depth.size() == 1 && product.right.strides[product.depth.front()] == 1 &&
                          product.rows.size() == 1;
    const bool prefers_left = asked.packed == Operand::Smaller &&
                              extent_of(product.rows) <= extent_of(product.columns) &&
                              !(asked.prepacks && why_not_prepacked(site, product, asked.uses_dots).empty());
    const bool swaps = may_swap && (asked.packed == Operand::Left || prefers_left);
    if (swaps) product = product.swapped();
    const auto column_axis = product.columns.back();
    product.columns.pop_back();
    std::ranges::move(std::exchange(product.columns, {column_axis}), std::back_inserter(product.batch));

    Tiling tiling{.form = Tiling::Form::Product,
                  .is_vectorised = true,
                  .packed = swaps ? Operand::Left : Operand::Right};
    if (asked.uses_dots) tiling.reasons["tensorise"] = why_not_in_dots(site, product);
    tiling.uses_dots = asked.uses_dots && tiling.reasons["tensorise"].empty();
    const auto in_lane = tiling.uses_dots ? terms_in_lane(site.plan.buffers[product.left.buffer].dtype) : 1;
    choose_blocks(tiling,
                  {extent_of(product.batch), extent_of(product.rows), extent_of(product.columns),
                   extent_of({product.depth.front()}), taps_of(stage).fixed(), in_lane},
                  asked, site.hardware, cores);
    tiling.reasons["pack"] = "the right operand can be read in place only if it runs along the depth";
    tiling.reasons["prepack"] = why_not_prepacked(site, product, asked.uses_dots);
    tiling.prepacks = asked.prepacks && tiling.reasons["prepack"].empty();
    if (tiling.prepacks) {
        auto batch = product.batch;
        std::erase_if(batch, [&](std::size_t axis) { return product.right.strides[axis] == 0; });
        tiling.packed_floats = extent_of(batch) * packed_batch_floats(site.nest, product);
    }
    tiling.product = std::move(product);
    return tiling;
}

}  // namespace

Size taps_of(const Stage& stage) { return element_count(std::span(stage.extents).subspan(stage.kept + 1)); }

/// A panel's width depends on the processor that builds the kernel, so there is room for the widest.
std::int64_t packed_batch_floats(const Nest& nest, const Contraction& product) {
    return round_up(nest.rows[product.columns.back()].fixed() + kWidestPanel, 16) *
           nest.stages.front().terms().fixed();
}

std::vector<Access> epilogue_accesses(const Site& site) {
    const auto& nest = site.nest;
    std::vector<Access> accesses;
    for (const auto& stage : std::span(nest.stages).subspan(1)) {
        std::ranges::copy_if(stage.accesses(), std::back_inserter(accesses),
                             [&](const Access& access) { return nest.writer_of(access.buffer) == nullptr; });
    }
    for (const auto& stage : nest.stages) {
        if (site.plan.escapes(nest, stage.store.buffer)) accesses.push_back(stage.store);
    }
    return accesses;
}

bool is_turned(const Site& site, const Contraction& product) {
    return epilogue_accesses(site).back().strides[product.rows.back()] == 1;
}

std::vector<Tiling> product_tilings(const Site& site, const Tiling& asked, int cores, bool all) {
    const auto& stage = site.nest.stages.front();
    const auto product = as_contraction(stage);
    if (!product || !taps_of(stage).is_fixed() || taps_of(stage) > kMostTaps) return {};
    std::vector found{product_tiling(site, *product, asked, cores)};
    const auto also = [&](const std::function<void(Tiling&)>& change) {
        auto other = asked;
        change(other);
        if (all) found.push_back(product_tiling(site, *product, other, cores));
    };
    const auto first = found.front();
    also([&](Tiling& other) { other.columns.block = divide_up(first.columns.block, 2); });
    also([&](Tiling& other) { other.columns.block = 2 * first.columns.block; });
    also([&](Tiling& other) { other.rows.block = divide_up(first.rows.block, 2); });
    also([&](Tiling& other) { other.depth.block = divide_up(first.depth.block, 2); });
    also([&](Tiling& other) { other.columns.unroll = first.columns.unroll == 3 ? 2 : 3; });
    also([](Tiling& other) { other.packed = Tiling::Operand::Left; });
    return found;
}

}  // namespace evokernel::compiler::cpu
