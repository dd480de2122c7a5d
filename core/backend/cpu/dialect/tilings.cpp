#include "core/backend/cpu/dialect/tilings.h"

#include "core/compiler/ir/axes.h"
#include "core/compiler/loops/loops.h"

namespace evokernel::compiler::cpu {
namespace {

constexpr std::int64_t kPlainWidth = 256;
// A tile's running values should stay in the first-level cache.
constexpr std::int64_t kWidestTile = 4096;
constexpr std::int64_t kCacheLineElements = 16;
// Each term that is summed in a register may be a stream from memory, and a core can follow only so many.
constexpr std::int64_t kMostTermsInRegisters = 32;
constexpr std::int64_t kMostPlainTerms = 512;
constexpr std::int64_t kTermsAtOnce = 8;
constexpr std::int64_t kMostUnrolled = 8;
constexpr std::int64_t kShortestUnrolledRow = 64;
constexpr std::int64_t kPrefetchElements = 512;

constexpr std::int64_t kLongestTurnedBlock = 256;
// Each index along the axis that is read may be a stream of writes. This many use up a line of what is read.
constexpr std::int64_t kMostStreams = 16;
constexpr std::int64_t kNearStride = 512;

std::int64_t or_else(std::int64_t asked, std::int64_t usual) { return asked != 0 ? asked : usual; }

/// A tile is a row, and vectors run along each stage's last axis.
Tiling along_rows(const Nest& nest, const Tiling& asked) {
    Tiling tiling{.form = Tiling::Form::Tiles, .lanes = kTerms, .is_vectorised = asked.is_vectorised};
    tiling.unroll = std::min(asked.unroll, kMostUnrolled);
    for (const auto& stage : nest.stages) tiling.stages.push_back({!nest.has_own_axes(stage)});
    tiling.reasons["split"] = "a row is walked whole. `stream` takes it in pieces";
    return tiling;
}

std::int64_t tile_width(const Site& site, const Tiling& tiling, std::int64_t percent, int cores) {
    const auto& nest = site.nest;
    const auto columns = nest.rows.back().largest();
    std::int64_t revisited = 1;  // elements of each row that a later stage reads again
    for (const auto& stage : std::span(nest.stages).subspan(1))
        revisited = std::max(revisited, nest.own_iterations(stage).largest());
    const bool is_one_pass = std::ranges::all_of(tiling.stages, &Tiling::OfStage::is_whole);
    auto width = is_one_pass ? kWidestTile : kPlainWidth;
    if (!is_one_pass && percent != 0)
        width = std::clamp(site.hardware.local_bytes * percent / 100 / 4 / revisited, 4 * kCacheLineElements,
                           kWidestTile);
    const auto tiles =
        std::max(divide_up(columns, width), divide_up(cores, element_count(nest.rows).largest() / columns));
    return divide_up(columns, tiles);
}

/// A tile is some neighbouring rows, one in each lane. Several terms go into its running values at each
/// visit.
Tiling across_rows(const Site& site, const Tiling& asked, int cores) {
    const auto& nest = site.nest;
    const auto last = nest.rows.size() - 1;
    Tiling tiling{.form = Tiling::Form::Tiles, .lanes = last, .is_vectorised = asked.is_vectorised};
    const auto kept =
        std::min(or_else(asked.kept_terms, asked.is_vectorised ? kMostTermsInRegisters : 0), kMostPlainTerms);
    const auto is_long = [&](const Stage& stage) { return stage.reduces() && stage.terms() > kept; };
    if (kept != 0 && nest.reduces() &&
        (asked.kept_terms != 0 || !std::ranges::all_of(nest.stages, [&](const Stage& stage) {
             return !stage.reduces() || is_long(stage);
         }))) {
        tiling.keep = Wish::Must;
        tiling.kept_terms = kept;
    }
    const bool wants_lines =
        asked.lanes == last ? asked.lines == kTerms : asked.is_vectorised || asked.splits.contains(kTerms);
    if (wants_lines && std::ranges::any_of(nest.stages, is_long)) {
        tiling.lines = kTerms;
        tiling.splits[kTerms] = std::min(or_else(asked.split_of(kTerms), kTermsAtOnce), kMostPlainTerms);
    }
    for (const auto& stage : nest.stages) {
        const auto at_once =
            stage.reduces() ? std::min(or_else(tiling.split_of(kTerms), 1), stage.extents.back().largest())
                            : 1;
        const bool is_whole = nest.gives_row_value(stage) && !is_long(stage);
        tiling.stages.push_back({is_whole, !is_whole && drifts(stage, stage.terms().largest() / at_once)});
    }
    const auto width = or_else(asked.split_of(last), tile_width(site, tiling, asked.percent, cores));
    tiling.splits[last] = round_up(std::min(width, 4 * kWidestTile), kCacheLineElements);
    if (nest.rows.back() >= kShortestUnrolledRow) tiling.unroll = std::min(asked.unroll, kMostUnrolled);
    return tiling;
}

/// A tile is read along one axis, turned in registers, and written along another.
Tiling turned(const Nest& nest, const Tiling& asked, std::size_t read_axis) {
    const auto last = nest.rows.size() - 1;
    const bool is_far = nest.stages.front().store.strides[read_axis] >= kNearStride;
    return {.form = Tiling::Form::Tiles,
            .lines = read_axis,
            .lanes = last,
            .splits = {{read_axis,
                        or_else(asked.split_of(read_axis), is_far ? kMostStreams : kLongestTurnedBlock)},
                       {last, or_else(asked.split_of(last), kLongestTurnedBlock)}},
            .is_vectorised = true,
            .transposes = true,
            .stages = {{true}}};
}

std::vector<Tiling> lane_tilings(const Site& site, const Tiling& asked, int cores, bool all) {
    const auto& nest = site.nest;
    const auto& first = nest.stages.front();
    const bool spans_rows = nest.spans_rows(site.hardware.vector_lanes);
    const bool has_choice =
        first.kind != StageKind::Scatter &&
        std::ranges::any_of(nest.stages, [&](const Stage& stage) { return nest.has_own_axes(stage); });
    std::vector<Tiling> found;
    if (const auto axis = transposed_axis(first);
        axis && nest.stages.size() == 1 && (asked.is_vectorised || asked.transposes))
        found.push_back(turned(nest, asked, *axis));
    for (const bool across : {spans_rows, !spans_rows}) {
        if (across == spans_rows || has_choice)
            found.push_back(across ? across_rows(site, asked, cores) : along_rows(nest, asked));
    }
    std::ranges::stable_partition(found, [&](const Tiling& each) {
        if (asked.lanes) return each.lanes == asked.lanes && !each.transposes;
        return std::ranges::all_of(asked.splits,
                                   [&](const auto& split) { return each.splits.contains(split.first); });
    });
    if (!all) return {found.front()};
    auto other = asked;
    for (const std::int64_t percent : {50, 100, 10}) {
        other.percent = percent;
        if (spans_rows || has_choice) found.push_back(across_rows(site, other, cores));
    }
    for (const std::int64_t unroll : {2, 4}) found.emplace_back(found.front()).unroll = unroll;
    return found;
}

/// The stage with the most arithmetic, during which memory would otherwise sit idle.
const Stage& busiest_stage(const Nest& nest) {
    return *std::ranges::max_element(nest.stages, {}, [&](const Stage& stage) {
        std::int64_t work = 0;
        for (const auto& instruction : linearise(stage.value))
            work += instruction.op >= Op::SquareRoot ? 10 : 1;
        return std::pair(stage.is_streamed, work * stage.iterations().largest());
    });
}

void settle_memory_hints(const Site& site, const Tiling& asked, Tiling& tiling) {
    const auto& nest = site.nest;
    for (const auto* word : {"prefetch", "bypass"}) tiling.reasons[word] = "it needs `vectorise` first";
    if (!tiling.is_vectorised) return;
    tiling.reasons["prefetch"] = "it reads no long run from memory";
    tiling.reasons["bypass"] = "it writes no float32 output in whole lines of the cache";
    if (tiling.transposes) return;

    const auto& product = tiling.product;
    const auto prefetches = [&](const Stage& stage) {
        return !worth_prefetching(site, tiling, stage).empty();
    };
    tiling.prefetches = asked.prefetches && (product ? product->left.strides[product->rows.back()] <
                                                           product->left.strides[product->depth.front()]
                                                     : std::ranges::any_of(nest.stages, prefetches));
    tiling.bypasses = asked.bypasses && !(product && is_turned(site, *product)) &&
                      std::ranges::any_of(nest.stages, [&](const Stage& stage) {
                          if (tiling.lanes != kTerms)
                              return may_bypass_cache(site.plan, stage.store,
                                                      product ? product->columns.back() : *tiling.lanes);
                          return nest.has_own_axes(stage) &&
                                 may_bypass_cache(site.plan, stage.store, stage.extents.size() - 1);
                      });
}

void settle_sharing(const Site& site, const Tiling& asked, Tiling& tiling) {
    if (!tiling.product) tiling.order = asked.order;
    if (asked.bind == Wish::No) return;
    const bool has_tiles = std::ranges::any_of(loops_of(site.plan, site.nest, tiling).shared,
                                               [](const Loop& loop) { return loop.extent > loop.step; });
    const bool is_worth_it = asked.bind == Wish::Must || work_of(site.nest) >= kLeastParallelWork;
    if (!site.nest.slices().empty() || (has_tiles && is_worth_it)) tiling.bind = Wish::Must;
    tiling.reasons["bind"] = tiling.bind == Wish::Must ? "a kernel takes all the threads that it is given"
                             : has_tiles               ? "waking the threads would take longer than its work"
                                                       : "it is only one tile";
}

}  // namespace

Size work_of(const Nest& nest) {
    return std::ranges::max_element(nest.stages, {}, &Stage::iterations)->iterations();
}

/// A line that takes both streamed and ordinary stores is slower than either, so runs must be aligned or
/// long.
bool may_bypass_cache(const Plan& plan, const Access& store, std::size_t lane_axis) {
    constexpr std::int64_t kLongRun = 1024;
    const auto& buffer = plan.buffers[store.buffer];
    return buffer.storage == Storage::Output && buffer.dtype == DType::Float32 &&
           !plan.is_read(store.buffer) && !buffer.overwrites && store.strides[lane_axis] == 1 &&
           !store.looks_up_along(lane_axis) &&
           std::ranges::all_of(axis_range(0, store.strides.size()), [&](std::size_t axis) {
               return axis == lane_axis || store.strides[axis] % kCacheLineElements == 0 ||
                      store.strides[axis] >= kLongRun;
           });
}

/// The first pass over a row reads it from memory. The busiest one walks the same elements a row or a piece
/// ahead, or, if it is that first pass, a little ahead.
std::vector<Access> worth_prefetching(const Site& site, const Tiling& tiling, const Stage& stage) {
    const auto& nest = site.nest;
    const auto& first = nest.has_inner_stream() ? *std::ranges::find_if(nest.stages, &Stage::is_streamed)
                                                : nest.stages.front();
    const bool is_along = tiling.lanes == kTerms;
    const bool is_window =
        stage.reduces() && tiling.stages[static_cast<std::size_t>(&stage - nest.stages.data())].is_whole;
    if (is_along ? &stage != &busiest_stage(nest) || first.extents != stage.extents ||
                       stage.kind == StageKind::Scatter
                 : &stage != &first || is_window || nest.rows.back() < kPlainWidth)
        return {};
    std::vector<Access> ahead;
    for (auto load : loads_of(first.value)) {
        const auto row_stride = load.strides[nest.rows.size() - 1];
        const bool is_run = is_along ? load.strides.back() == 1 && (row_stride != 0 || nest.rows.back() == 1)
                                     : row_stride == 1;
        if (!load.is_plain() || site.plan.buffers[load.buffer].slice_depth != 0 ||
            nest.is_row_value(load.buffer) || !is_run)
            continue;
        load.offset += &stage == &first    ? kPrefetchElements
                       : stage.is_streamed ? Size(nest.stream->piece)
                                           : row_stride;
        ahead.push_back(std::move(load));
    }
    return ahead;
}

std::vector<Tiling> tilings(const Site& site, const Tiling& asked, bool all) {
    const int cores = asked.bind != Wish::No && site.nest.slices().empty() ? site.hardware.cores : 1;
    auto found = site.nest.is_exact()  ? std::vector{by_elements(site.nest, "only float32 has vector code")}
                 : asked.is_tensorised ? product_tilings(site, asked, cores, all)
                                       : std::vector<Tiling>{};
    if (found.empty()) found = lane_tilings(site, asked, cores, all);
    for (auto& tiling : found) {
        settle_memory_hints(site, asked, tiling);
        settle_sharing(site, asked, tiling);
        if (tiling.product) continue;
        for (const auto* word : {"tensorise", "pack", "prepack"})
            tiling.reasons[word] = as_contraction(site.nest.stages.front()) && !asked.is_tensorised
                                       ? "it needs `tensorise` first"
                                       : "its nest does not start with a product of matrices";
    }
    return found;
}

}  // namespace evokernel::compiler::cpu
