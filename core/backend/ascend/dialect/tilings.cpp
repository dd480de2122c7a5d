#include "core/backend/ascend/dialect/tilings.h"

#include "core/backend/ascend/dialect/chain_tilings.h"
#include "core/backend/ascend/dialect/costs.h"
#include "core/backend/ascend/dialect/cube.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::size_t kSizesProposed = 3;
constexpr std::int64_t kWideRow = 1024;

bool is_given(const Buffer& buffer) {
    return buffer.storage == Storage::Input || buffer.storage == Storage::Output;
}

bool exceeds_l2(const Site& site) {
    std::int64_t bytes = 0;
    for (const auto& buffer : site.plan.buffers) bytes += is_given(buffer) ? buffer.most_bytes() : 0;
    return bytes > site.hardware.shared_cache_bytes;
}

Tiling tiling_of(const Layout& layout, const TileSize& size, const Tiling& asked, std::int64_t cores) {
    Tiling tiling{.form = Tiling::Form::Tiles,
                  .lines = layout.lines(),
                  .lanes = layout.lanes(),
                  .splits = {{*layout.lanes(), size.pitch}},
                  .order = asked.order,
                  .is_vectorised = true,
                  .bind = asked.bind == Wish::No ? Wish::No : Wish::Must,
                  .sharers = asked.bind == Wish::No ? 0 : cores,
                  .keep = layout.keeps_rows ? Wish::Must : Wish::No,
                  .pipelines = asked.pipelines,
                  .is_atomic = is_atomic(layout.nest)};
    if (tiling.lines) tiling.splits[*tiling.lines] = size.lines;
    const auto at_once = std::max<std::int64_t>(tiling.split_of(kTerms), 1);
    for (const auto& stage : layout.nest.stages) {
        const auto length = stage.extents.back().largest();
        const bool is_whole = layout.keeps(stage) || !layout.nest.has_own_axes(stage);
        tiling.stages.push_back({is_whole, !is_whole && drifts(stage, stage.terms().largest() / length *
                                                                          divide_up(length, at_once))});
    }
    tiling.reasons["split"] = "a tile must fit the unified buffer, in whole blocks of 32 bytes";
    tiling.reasons["tile"] = "that layout has no vector form here, or does not fit the unified buffer";
    tiling.reasons["keep"] = asked.keep == Wish::Must
                                 ? "its stages do not all walk one row that fits the unified buffer"
                                 : "its rows do not fit the unified buffer, or would be no faster there";
    return tiling;
}

/// A sum that is compensated takes more room, which may make the tiles smaller and more sums long.
std::vector<TileCosts::Choice> sizes_that_fit(const Site& site, const Layout& layout, const TileCosts& costs,
                                              const Tiling& asked) {
    auto trial = tiling_of(layout, costs.units(), asked, costs.cores());
    for (auto& stage : trial.stages) stage.compensates = false;
    for (;;) {
        auto choices = costs.choices(room_for(site, trial));
        if (choices.empty()) return choices;
        const auto stages = tiling_of(layout, choices.front().size, asked, costs.cores()).stages;
        const auto is_new = [&](const std::vector<Tiling::OfStage>& others) {
            return std::ranges::any_of(axis_range(0, others.size()), [&](std::size_t i) {
                return others[i].compensates && !trial.stages[i].compensates;
            });
        };
        if (!is_new(stages)) {
            std::erase_if(choices, [&](const auto& each) {
                return is_new(tiling_of(layout, each.size, asked, 1).stages);
            });
            return choices;
        }
        for (std::size_t i = 0; i < stages.size(); ++i) trial.stages[i].compensates |= stages[i].compensates;
    }
}

/// In how many ways a layout is not what was asked for.
int misses(const Layout& layout, const Tiling& asked, bool is_large) {
    // A stream saves traffic only if its pieces are kept, and the estimates know nothing of the shared memory
    // bus.
    const bool must_keep = asked.keep == Wish::Must || (asked.keep == Wish::May && layout.nest.stream);
    const auto is_spanned = [&](const auto& split) {
        return layout.lines() == split.first || layout.lanes() == split.first;
    };
    return (asked.lanes && (asked.lanes != layout.lanes() || asked.lines != layout.lines()) ? 4 : 0) +
           (must_keep && !layout.keeps_rows ? 2 : 0) +
           (is_large && asked.keep == Wish::May && (!layout.keeps_rows || layout.walk != Layout::Walk::Along)
                ? 1
                : 0) +
           (std::ranges::all_of(asked.splits, is_spanned) ? 0 : 1);
}

std::vector<Tiling> vector_tilings(const Site& site, const Tiling& asked, bool all) {
    const auto layouts = layouts_of(site.plan, site.nest, asked.keep != Wish::No);
    auto by_speed = std::multimap<std::pair<int, double>, const Layout*>{};
    const bool is_named = asked.lanes && !all;
    // Rows that are walked twice, and come from main memory.
    const auto is_wide = [&](const Stage& stage) {
        return site.nest.has_own_axes(stage) && stage.extents.back() >= kWideRow;
    };
    const bool is_large = exceeds_l2(site) && std::ranges::count_if(site.nest.stages, is_wide) > 1;
    for (const auto& layout : layouts) {
        // A layout that was named needs no estimate.
        if (is_named) {
            by_speed.emplace(std::pair(misses(layout, asked, is_large), 0), &layout);
            continue;
        }
        const TileCosts costs(layout, asked, site.hardware);
        auto choices = costs.choices(costs.likely_room());
        // A row that is kept may need no scratch tile.
        if (choices.empty() && layout.keeps_rows) choices = sizes_that_fit(site, layout, costs, asked);
        if (!choices.empty())
            by_speed.emplace(std::pair(misses(layout, asked, is_large), choices.front().cycles), &layout);
    }
    std::vector<Tiling> found;
    for (const auto& [rank, layout] : by_speed) {
        const TileCosts costs(*layout, asked, site.hardware);
        const auto choices = sizes_that_fit(site, *layout, costs, asked);
        for (const auto& choice :
             std::span(choices).first(std::min(choices.size(), all ? kSizesProposed : 1)))
            found.emplace_back(tiling_of(*layout, choice.size, asked, costs.cores())).cycles = choice.cycles;
        if (!all && !found.empty()) break;
    }
    return found;
}

}  // namespace

std::vector<Tiling> tilings(const Site& site, const Tiling& asked, bool all) {
    const auto& nest = site.nest;
    auto found = nest.is_chain()       ? chain_tilings(site, asked)
                 : asked.uses_fractals ? fractal_tilings(site, asked, all)
                                       : std::vector<Tiling>{};
    const auto is_paged = [&](BufferId id) { return site.plan.paged.contains(id); };
    if (found.empty() && (nest.is_chain() || std::ranges::any_of(nest.buffers_read(), is_paged)))
        throw Unsupported("the stages after `{}` do not fit the unified buffer", nest.name());
    if (found.empty() && asked.is_tensorised) found = cube_tilings(site, asked, all);
    const bool wants_vectors = asked.is_vectorised || is_atomic(nest);
    if (found.empty() && wants_vectors && !nest.is_exact()) found = vector_tilings(site, asked, all);
    if (found.empty()) {
        auto& tiling =
            found.emplace_back(by_elements(nest, nest.is_exact() ? "only float32 has vector code"
                                                 : wants_vectors ? "no tile of it has a vector form"
                                                                 : "it needs `vectorise` first"));
        tiling.order = asked.order;
        tiling.reasons["bind"] =
            "it needs `vectorise` first, since scalar writes from several cores would lose updates";
    }
    for (auto& tiling : found) {
        tiling.bypasses =
            asked.bypasses && tiling.form != Tiling::Form::Elements && !passing_once(site).empty();
        tiling.reasons["bypass"] =
            "that is for tensors that are touched once, where all of them do not fit L2";
        tiling.reasons["atomic"] = "it is no scatter that adds whole lines of float32";
        tiling.reasons["shift"] = "it is no product on the cube with taps along an outer axis";
        if (!tiling.product) tiling.reasons["tensorise"] = why_not_on_cube(nest.stages.front());
    }
    return found;
}

std::set<BufferId> passing_once(const Site& site) {
    const auto& nest = site.nest;
    if (!exceeds_l2(site)) return {};
    auto passing = nest.buffers_read();
    passing.merge(nest.buffers_written());
    std::erase_if(passing, [&](BufferId id) {
        Size touched = 0;
        for (const auto& stage : site.nest.stages) touched += stage.touches(id) ? stage.iterations() : 0;
        return !is_given(site.plan.buffers[id]) || touched != site.plan.buffers[id].elements ||
               site.plan.reading_nests[id] > (site.nest.reads(id) ? 1 : 0);
    });
    return passing;
}

}  // namespace evokernel::compiler::ascend
