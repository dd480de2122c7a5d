#include "core/backend/cuda/dialect/product_tilings.h"

#include <cmath>

#include "core/backend/cuda/dialect/tilings.h"
#include "core/backend/cuda/dialect/turning.h"
#include "core/base/mapped.h"

namespace evokernel::compiler::cuda {
namespace {

using Choices = std::vector<std::int64_t>;

constexpr std::int64_t kFragmentEdge = 16;
constexpr std::int64_t kGroupEdge = 64;
constexpr std::int64_t kLargestCluster = 8;
constexpr std::int64_t kTileRowBytes = 128;
constexpr std::int64_t kPaddingBytes = 16;
constexpr double kLongBlockCycles = 12000;
constexpr std::int64_t kGroupSpareBytes = 20 << 10;  // for barriers, and the sums on their way out

/// The choice nearest above what is `asked`, or else all that are not more than twice what is `needed`.
Choices edges_among(Choices choices, std::int64_t asked, std::int64_t needed) {
    const auto enough =
        std::ranges::lower_bound(choices.begin(), choices.end() - 1, asked != 0 ? asked : needed);
    return {asked != 0 ? enough : choices.begin(), enough + 1};
}

std::int64_t patch_bytes(const Tiling& tiling) { return tiling.rows.block * (tiling.columns.block + 8) * 4; }

BlockShape product_shape(const Site& site, const Tiling& tiling, BlockShape shape, std::int64_t depth) {
    const auto rows = tiling.rows.block;
    const auto columns = shape.columns = tiling.columns.block;
    const auto room = site.hardware.local_bytes;
    shape.depth = tiling.uses_tensor_cores ? kTileRowBytes / element_bytes(shape.type) : kFragmentEdge;
    if (tiling.uses_warpgroups) {
        shape.stages =
            std::min<std::int64_t>((room - kGroupSpareBytes) / ((rows + columns) * kTileRowBytes), 8);
        return shape;
    }
    if (tiling.depth.block != 0)
        shape.cluster = std::max<std::int64_t>(divide_up(depth, tiling.depth.block), 1);
    // Two blocks on a multiprocessor hide more than a fourth stage would.
    const auto stage_bytes = (rows + columns + 32) * shape.depth * element_bytes(shape.type);
    const auto turns = divide_up(divide_up(depth, shape.cluster), shape.depth);
    if (tiling.pipelines && turns > 1)
        shape.stages = std::clamp<std::int64_t>(std::min(room / 2 / stage_bytes, turns + 1), 2, 4);

    const auto warps = std::min<std::int64_t>(
        rows * columns / (kFragmentEdge * kFragmentEdge),
        rows * columns > 8192 || (rows * columns == 8192 && shape.type == DType::Float32) ? 8 : 4);
    while (shape.warps_down * shape.warps_across < warps)
        (rows / shape.warps_down > columns / shape.warps_across ? shape.warps_down : shape.warps_across) *= 2;
    return shape;
}

std::int64_t chain_bytes(const Tiling& tiling, const BlockShape& shape, std::int64_t piece) {
    const auto padding = tiling.uses_warpgroups ? 0 : kPaddingBytes;
    const auto bytes = [&](std::int64_t lines, std::int64_t depth) {
        return lines * depth * element_bytes(shape.type) + 2 * std::max(lines, depth) * padding;
    };
    return bytes(tiling.rows.block, shape.depth) +
           shape.stages * (bytes(piece, shape.depth) + bytes(piece, shape.columns)) +
           (tiling.uses_warpgroups ? 4096 : 0);
}

/// Roughly, in a multiprocessor's cycles. The figures are from an H100.
double cycles_of(const Site& site, const Tiling& tiling, const std::vector<Operand>& operands) {
    const auto shape = block_shape(site, tiling, operands);
    const auto real = [](std::int64_t number) { return static_cast<double>(number); };
    const auto rows = real(tiling.rows.block);
    const auto columns = real(tiling.columns.block);
    const auto blocks = element_count(pick(site.nest.rows, tiling.product->batch)).largest() *
                        divide_up(operands[0].line_count().largest(), tiling.rows.block) *
                        divide_up(operands[1].line_count().largest(), tiling.columns.block) * shape.cluster;
    // A cluster lies within one group of multiprocessors, so large ones leave some idle.
    const auto each = real(divide_up(
        blocks, shape.cluster > 2 ? site.hardware.cores - site.hardware.cores / 11 : site.hardware.cores));
    const auto terms =
        real(round_up(divide_up(operands[0].term_count().largest(), shape.cluster), shape.depth));
    const auto bytes = real(element_bytes(shape.type));
    const double fetching = (rows + columns) * bytes / 40;
    if (tiling.uses_warpgroups)
        return each * (terms * std::max(rows * columns / 2048 * (1 + 8 / rows + 8 / columns), fetching) +
                       rows * columns / 8 + 500);

    const auto loading = [&](const Operand& operand) {
        const double each_load = operand.width > 1 ? 0.017 : 0.05;
        return each_load / real(tiling.is_vectorised ? operand.width : 1);
    };
    const bool is_float = shape.type == DType::Float32;
    const double multiplying = rows * columns / (!tiling.uses_tensor_cores ? 100 : is_float ? 415 : 2000);
    const double reading =
        (rows * real(shape.warps_across) + columns * real(shape.warps_down)) * (is_float ? 0.056 : 0.016);
    const double working =
        multiplying + reading + rows * loading(operands[0]) + columns * loading(operands[1]);
    // With few warps, nothing hides what each of them waits for.
    const double waiting = 1 + 1.6 / (std::min(each, 4.0) * real(shape.warps_down * shape.warps_across));
    return each * (terms * std::max(working * waiting, fetching) + rows * columns / 2 + 30) +
           (shape.cluster > 1 ? 300 : 0);
}

/// The same product, with the axes that a bulk copy could not count through among its batch.
std::optional<Contraction> as_bulk_product(const Site& site, Contraction product, DType type) {
    for (;;) {
        const auto operands = operands_of(site.plan, site.nest, product);
        const auto other = std::ranges::find_if_not(operands, [&](const Operand& each) {
            return is_bulk_matrix(site.plan, each, product.batch, type);
        });
        if (other == operands.end()) return product;
        auto& lines = other == operands.begin() ? product.rows : product.columns;
        if (lines.size() == 1) return std::nullopt;
        product.batch.push_back(lines.front());
        lines.erase(lines.begin());
    }
}

const std::map<std::string, std::string>& product_reasons() {
    static const std::map<std::string, std::string> reasons{
        {"tensorise",
         "tensor cores need compute capability 8.0. Warpgroups need 9.0, and 16-bit matrices whose lines "
         "start on multiples of 16 bytes"},
        {"transpose", "a product turns only 16-bit operands that it would load singly, and uses many times"},
        {"split",
         "a tile's edge is 16, 32, 64 or 128, and for warpgroups 64, 128 or 256 columns. From compute "
         "capability 9.0, up to 8 blocks without warpgroups can share the depth"}};
    return reasons;
}

}  // namespace

BlockShape block_shape(const Site& site, const Tiling& tiling, const std::vector<Operand>& operands) {
    BlockShape shape;
    if (tiling.uses_tensor_cores) shape.type = multiplied_in(site.plan, operands);
    const auto depth = operands.front().term_count().upper_bound();
    if (tiling.form == Tiling::Form::Product) return product_shape(site, tiling, shape, depth);

    const auto unit = tiling.uses_warpgroups ? kGroupEdge : kFragmentEdge;
    shape.depth = round_up(std::max<std::int64_t>(depth, 1), unit);
    shape.columns = round_up(std::max<std::int64_t>(operands.back().line_count().upper_bound(), 1), unit);
    shape.stages = tiling.uses_warpgroups ? 4 : tiling.pipelines ? 2 : 1;
    while (shape.stages > 1 &&
           chain_bytes(tiling, shape, site.nest.stream->piece.most) > site.hardware.local_bytes)
        --shape.stages;
    return shape;
}

bool has_long_blocks(const Site& site, const Tiling& tiling) {
    return tiling.form == Tiling::Form::Product && !tiling.uses_warpgroups &&
           cycles_of(site, tiling, operands_of(site.plan, site.nest, *tiling.product)) > kLongBlockCycles;
}

std::vector<Tiling> product_tilings(const Site& site, const Tiling& asked, const Contraction& product) {
    const auto capability = capability_of(site.hardware);
    const bool uses_tensor_cores = asked.uses_tensor_cores && capability >= kAmpere;
    const auto type = multiplied_in(site.plan, operands_of(site.plan, site.nest, product));
    const auto in_bulk =
        asked.uses_warpgroups && capability == kHopper ? as_bulk_product(site, product, type) : std::nullopt;
    const Tiling common{.form = Tiling::Form::Product,
                        .is_vectorised = asked.is_vectorised || in_bulk,
                        .transposes = asked.transposes && reads_turned_operand(site.plan, product),
                        .pipelines = asked.pipelines || in_bulk,
                        .uses_tensor_cores = uses_tensor_cores,
                        .uses_warpgroups = in_bulk.has_value(),
                        .product = in_bulk.value_or(product),
                        .reasons = product_reasons()};
    const auto operands = operands_of(site.plan, site.nest, *common.product);

    Choices depths{0};
    if (capability >= kHopper && !in_bulk) {
        const auto depth = std::max<std::int64_t>(operands[0].term_count().upper_bound(), 1);
        const auto unit = uses_tensor_cores ? kTileRowBytes / element_bytes(type) : kFragmentEdge;
        depths = asked.depth.block != 0
                     ? Choices{std::clamp(asked.depth.block, divide_up(depth, kLargestCluster), depth)}
                     : mapped(Choices{1, 2, 4, kLargestCluster},
                              [&](auto parts) { return divide_up(depth, parts); });
        for (auto& each : depths) each = round_up(each, unit);
        depths.erase(std::ranges::unique(depths).begin(), depths.end());
    }
    const Choices usual{16, 32, 64, 128};
    std::multimap<double, Tiling> found;
    for (const auto rows : edges_among(in_bulk ? Choices{64, 128} : usual, asked.rows.block,
                                       operands[0].line_count().largest())) {
        for (const auto columns : edges_among(in_bulk ? Choices{64, 128, 256} : usual, asked.columns.block,
                                              operands[1].line_count().largest())) {
            for (const auto depth : depths) {
                auto tiling = common;
                tiling.rows.block = rows;
                tiling.columns.block = columns;
                tiling.depth.block = depth;
                // Float cores have a thread for each 4 x 4 sums, and need a whole warp.
                if (!uses_tensor_cores && rows * columns < kWarp * 16) tiling.columns.block *= 2;
                if (patch_bytes(tiling) > site.hardware.local_bytes) tiling.rows.block /= 2;
                found.emplace(cycles_of(site, tiling, operands), std::move(tiling));
            }
        }
    }
    std::vector<Tiling> best_first;
    for (auto& [cycles, tiling] : found) best_first.emplace_back(std::move(tiling)).cycles = cycles;
    return best_first;
}

std::vector<Tiling> chain_tilings(const Site& site, const Tiling& asked) {
    const auto chain = as_chain(site.nest).value();
    const auto operands = operands_of(site.plan, site.nest, chain);
    const auto type = multiplied_in(site.plan, operands);
    const auto piece = site.nest.stream->piece.most;
    const bool in_bulk = asked.uses_warpgroups && capability_of(site.hardware) == kHopper &&
                         piece % kGroupEdge == 0 && std::ranges::all_of(operands, [&](const Operand& each) {
                             return is_bulk_matrix(site.plan, each, chain.batch, type);
                         });
    Tiling tiling{.form = Tiling::Form::Chain,
                  .is_vectorised = asked.is_vectorised || in_bulk,
                  .pipelines = asked.pipelines || in_bulk,
                  .uses_tensor_cores = true,
                  .uses_warpgroups = in_bulk,
                  .product = Contraction{.batch = chain.batch, .rows = chain.rows},
                  .stages = std::vector<Tiling::OfStage>(site.nest.stages.size(), {true}),
                  .reasons = product_reasons()};
    tiling.reasons["split"] = in_bulk ? "only its rows can be cut, into 64 or 128, or 192 if they are narrow"
                                      : "only its rows can be cut, into 16, 32, 64 or 128 without warpgroups";
    if (piece % kGroupEdge != 0) tiling.reasons["tensorise"] = "warpgroups need pieces of 64 or 128";

    // A third warpgroup leaves each too few registers for wide rows, or for several masked stages.
    const bool is_narrow = operands.back().line_count().upper_bound() <= kGroupEdge &&
                           site.nest.stream->values_in_limits.size() < 2;
    const auto rows = operands.front().line_count().largest();
    auto edges = edges_among(!in_bulk    ? Choices{16, 32, 64, 128}
                             : is_narrow ? Choices{64, 128, 192}
                                         : Choices{64, 128},
                             asked.rows.block, rows);
    // The largest that still gives most multiprocessors a block comes first.
    const auto batches = element_count(pick(site.nest.rows, chain.batch)).largest();
    std::ranges::stable_sort(edges, std::greater{}, [&](std::int64_t edge) {
        const bool fills = 4 * batches * divide_up(rows, edge) >= std::int64_t{3} * site.hardware.cores;
        return fills ? edge : -edge;
    });
    std::vector<Tiling> found;
    for (const auto edge : edges) {
        tiling.rows.block = edge;
        if (chain_bytes(tiling, block_shape(site, tiling, operands), piece) <= site.hardware.local_bytes)
            found.push_back(tiling);
    }
    if (found.empty()) throw Unsupported("pieces of {} terms do not fit in this card's shared memory", piece);
    return found;
}

}  // namespace evokernel::compiler::cuda
