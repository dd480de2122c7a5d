#include "core/backend/ascend/dialect/chain_tilings.h"

#include <cmath>

#include "core/backend/ascend/dialect/tilings.h"
#include "core/backend/ascend/dialect/vector_half.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::array<std::int64_t, 7> kRowsProposed{256, 192, 128, 96, 64, 32, 16};

/// How many terms a block of rows walks, on average, if it skips those that its limits hide.
double terms_walked(const Nest& nest, std::size_t line_axis, std::int64_t rows) {
    const auto& stream = *nest.stream;
    const auto all = nest.rows[line_axis].largest();
    const auto blocks = divide_up(all, rows);
    const auto stride = divide_up(blocks, 64);
    double total = 0;
    for (std::int64_t first = 0; first < all; first += rows * stride) {
        std::int64_t begin = 0;
        auto end = stream.extent.largest();
        for (const auto& [position, is_end, load] : stream.limits) {
            if (load) continue;
            const auto at = [&](std::int64_t row) {
                return (position.offset + position.strides[line_axis] * row).largest();
            };
            const auto [low, high] = std::minmax({at(first), at(std::min(first + rows, all) - 1)});
            is_end ? end = std::min(end, high) : begin = std::max(begin, low);
        }
        total += real(std::max<std::int64_t>(end - begin, 16));
    }
    return total / real(divide_up(blocks, stride));
}

double cycles_of(const Site& site, const VectorHalf& vectors, const Tiling& tiling, const ChainTiles& tiles,
                 bool skips) {
    const auto& nest = site.nest;
    const auto chain = as_chain(nest).value();
    const auto own = nest.rows.size();
    const auto line_axis = tiling.product->rows.front();
    const auto type = site.plan.buffers[chain.back.left.buffer].dtype;
    const auto rows = std::min(tiling.rows.block, nest.rows[line_axis].largest());
    const auto columns = chain.second->extents[own].largest();
    const double terms = skips ? terms_walked(nest, line_axis, rows) : real(nest.stream->extent.largest());
    const double whole_pieces = terms / real(nest.stream->piece.most);
    const double pieces = skips ? std::max(whole_pieces + 0.4, 1.0) : std::ceil(whole_pieces);
    const auto length = std::max<std::int64_t>(std::lround(terms / pieces), 1);

    const CubeCosts costs(site.hardware, type);
    const auto is_along = [&](const Expr& value, std::size_t side) {
        return Matrix::of(value, side, own + 1).value().is_along_depth();
    };
    auto [front, back] = blocks_of_chain(site, round_up(rows, 16 << (rows > 128 ? 1 : 0)));
    front.columns = std::min(front.columns, round_up(length, 16));
    const auto depth = chain.first->extents.back().largest();
    auto first = costs.work(front, depth, is_along(chain.front.left_value(), line_axis),
                            is_along(chain.front.right_value(), own), 4);
    const auto second = costs.work(back, length, true, is_along(chain.back.right_value(), own), 4);
    const double firsts = real(length) / real(front.columns);
    const double seconds = real(divide_up(columns, back.columns));
    if (depth <= front.slab) {
        const auto alone = costs.work({0, front.columns, front.slab}, depth, true, true, 4);
        first.bytes -= (first.bytes - alone.bytes - real(4 * front.rows * front.columns)) * (1 - 1 / firsts);
    }
    const double cube = firsts * first.cycles + seconds * second.cycles;
    const auto on_vectors = [&](Phase phase, std::int64_t lines, std::int64_t width) {
        const auto share = divide_up(rows, 2);
        return costs.vector_cycles(vectors.stages(phase), own, real(share * width),
                                   real(std::min(lines, share) * width));
    };
    const double on_terms = on_vectors(Phase::Terms, tiles.term_lines, length);
    const double on_columns = on_vectors(Phase::Columns, tiles.column_lines, columns);
    const double at_end = on_vectors(Phase::End, tiles.column_lines, columns);
    const double vector = (on_terms + on_columns + at_end / pieces) * (tiling.pipelines ? 1 : 1.7);
    const double bytes = firsts * first.bytes + seconds * second.bytes +
                         real(rows * (length * (4 + element_bytes(type)) + 4 * columns));

    const auto items = element_count(pick(nest.rows, tiling.product->batch)).largest() *
                       divide_up(nest.rows[line_axis].largest(), rows);
    const auto cores = std::max<std::int64_t>(tiling.sharers, 1);
    // Rows of different lengths fill the last turn's gaps, but one block may be twice the average.
    const bool is_uneven = terms < 0.9 * real(nest.stream->extent.largest());
    const double turns =
        is_uneven ? std::max(real(items) / real(cores) + 0.3, real(nest.stream->extent.largest()) / terms)
                  : real(divide_up(items, cores));
    const double alone = first.start + cube + vector + 3 * costs.handing_over();
    const double each = std::max({cube, vector, alone / 2});
    return costs.launch(alone + (turns * pieces - 1) * each, real(items) * pieces * bytes,
                        std::min(items, cores));
}

}  // namespace

std::pair<CubeBlock, CubeBlock> blocks_of_chain(const Site& site, std::int64_t rows) {
    const auto chain = as_chain(site.nest).value();
    const auto type = site.plan.buffers[chain.back.left.buffer].dtype;
    const auto block = [&](std::int64_t columns) {
        return CubeBlock::of(rows, std::min<std::int64_t>(round_up(columns, 32), rows > 128 ? 128 : 256),
                             type)
            .value();
    };
    return {block(site.nest.stream->piece.most),
            block(chain.second->extents[site.nest.rows.size()].upper_bound())};
}

std::vector<Tiling> chain_tilings(const Site& site, const Tiling& asked) {
    const auto& nest = site.nest;
    const auto chain = as_chain(nest).value();
    const auto line_axis = line_axis_of(nest, chain);
    auto batch = axis_range(0, nest.rows.size());
    std::erase(batch, line_axis);
    const auto cores = cores_asked(asked, site.hardware.cores / 2);
    Tiling tiling{
        .form = Tiling::Form::Chain,
        .is_vectorised = true,
        .bind = asked.bind == Wish::No ? Wish::No : Wish::Must,
        .sharers = asked.bind == Wish::No ? 0 : cores,
        .uses_fractals = true,
        .product = Contraction{.batch = batch, .rows = {line_axis}},
        .stages = std::vector<Tiling::OfStage>(nest.stages.size(), {true}),
        .reasons = {{"split",
                     "only its rows can be cut, into 16, 32, 64, 96, 128, 192 or 256, as far as "
                     "they fit the unified buffer"},
                    {"pipeline", "two of its tiles do not fit the unified buffer. Take shorter pieces"}}};
    const auto piece = Size(nest.stream->piece);
    const auto columns = round_up(chain.second->extents[nest.rows.size()].upper_bound(), 16);
    std::vector<Tiling> found;
    for (int buffers = asked.pipelines ? 2 : 1; buffers > 0 && found.empty(); --buffers) {
        Helpers none(false);
        AscendKernel unused;
        const VectorHalf vectors(site, buffers, none, unused);
        tiling.pipelines = buffers > 1;
        for (const auto rows : kRowsProposed) {
            const auto tiles = vectors.is_possible() ? vectors.tiles_for(rows) : std::nullopt;
            if (!tiles) continue;
            tiling.rows.block = rows;
            tiling.slots = {{chain.first->store.buffer, 2 * cores * rows * piece},
                            {chain.back.left.buffer, 2 * cores * rows * piece},
                            {chain.second->store.buffer, 2 * cores * rows * columns}};
            tiling.cycles = cycles_of(site, vectors, tiling, *tiles, asked.skips);
            found.push_back(tiling);
        }
    }
    std::ranges::stable_sort(found, {}, [&](const Tiling& each) {
        return std::tuple(each.rows.block != asked.rows.block, each.cycles, each.rows.block);
    });
    return found;
}

std::optional<double> chain_cycles(Plan& trial, std::size_t position, const Hardware& hardware) {
    trial.count_readers();
    narrow_operands(trial, trial.nests[position]);
    trial.nests[position] = with_chain_of_matrices(trial, trial.nests[position]).back();
    trial.count_readers();
    const auto found = chain_tilings({trial, trial.nests[position], hardware},
                                     {.bind = Wish::May, .pipelines = true, .skips = true});
    return found.empty() ? std::nullopt : std::optional(found.front().cycles);
}

}  // namespace evokernel::compiler::ascend
