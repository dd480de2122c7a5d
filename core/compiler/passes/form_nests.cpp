#include <tl/expected.hpp>

#include <span>

#include "core/base/mapped.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kShortestRow = 32;
constexpr std::int64_t kWorthALaunch = 1 << 18;
constexpr std::int64_t kMuchLarger = 64;

/// The axes, all before `end_axis`, that together count through a whole coordinate, outermost first.
std::optional<Axes> axes_covering(const Coordinate& coordinate, Size extent, const Extents& extents,
                                  std::size_t end_axis) {
    auto axes = axis_range(0, extents.size());
    std::erase_if(axes, [&](std::size_t axis) { return coordinate.factors[axis] == 0; });
    std::ranges::sort(axes, std::greater{},
                      [&](std::size_t axis) { return coordinate.factors[axis].largest(); });
    for (const auto axis : axes) {
        if (axis >= end_axis || coordinate.factors[axis] * extents[axis] != extent) return std::nullopt;
        extent = coordinate.factors[axis];
    }
    return extent == 1 && coordinate.start == 0 ? std::optional(axes) : std::nullopt;
}

/// Reshapes `stage` and the nest's rows until the stage's first axes are the rows that `load` reads.
bool align(Nest& nest, Stage& stage, Access load) {
    const auto coordinates = locate(stage, load, *nest.writer_of(load.buffer));
    if (!coordinates) return false;
    Axes order;
    Extents rows;
    for (std::size_t row = 0; row < nest.rows.size(); ++row) {
        const auto axes = axes_covering((*coordinates)[row], nest.rows[row], stage.extents, stage.kept);
        if (!axes) return false;
        for (const auto axis : *axes) {
            const auto& inner = (*coordinates)[row].factors[axis];
            for (auto& earlier : nest.stages) {
                if (inner != 1) split_axis(earlier, rows.size(), inner);
            }
            order.push_back(axis);
            rows.push_back(stage.extents[axis]);
        }
    }
    nest.rows = rows;
    for (std::size_t axis = 0; axis < stage.extents.size(); ++axis) {
        if (std::ranges::count(order, axis) == 0) order.push_back(axis);
    }
    arrange_axes(stage, order);
    return !stage.reduces() || nest.gives_row_value(stage);
}

bool reads_own_row(const Nest& nest, Stage stage, Access load) {
    const auto coordinates = locate(stage, load, *nest.writer_of(load.buffer));
    for (std::size_t row = 0; coordinates && row < nest.rows.size(); ++row) {
        if (axes_covering((*coordinates)[row], nest.rows[row], stage.extents, stage.kept) != Axes{row})
            return false;
    }
    return coordinates.has_value();
}

std::vector<Access> loads_from(const Nest& nest, const Stage& stage) {
    auto loads = loads_of(stage.value);
    std::erase_if(loads, [&](const Access& load) { return nest.writer_of(load.buffer) == nullptr; });
    return loads;
}

bool looks_up_in(const Nest& nest, const Stage& stage) {
    return std::ranges::any_of(loads_of(stage.value), [&](const Access& load) {
        return std::ranges::any_of(load.lookups, [&](const Lookup& lookup) {
            return nest.writer_of(lookup.index.buffer) != nullptr || nest.writer_of(load.buffer) != nullptr;
        });
    });
}

/// Maps of the same extents that load from the same buffer are best done side by side.
bool is_sibling(const Nest& nest, const Stage& stage, bool is_named) {
    const auto is_shared = [&](BufferId buffer) { return buffer != kCounting && nest.reads(buffer); };
    return !nest.reduces() && stage.is_map() && stage.extents == nest.rows &&
           (is_named || (!transposed_axis(stage) && std::ranges::any_of(stage.value.buffers(), is_shared)));
}

/// So are reductions of the same rows, since the second then finds its row in the cache.
bool reduces_same_rows(const Nest& nest, const Stage& stage, const Program& program, bool is_named) {
    const auto& first = nest.stages.front();
    const auto first_loads = loads_of(first.value);
    const auto is_shared = [&](const Access& load) {
        return !load.counts() && std::ranges::count(first_loads, load) > 0;
    };
    return stage.reduces() && first.reduces() && !as_contraction(first) && stage.extents == first.extents &&
           nest.gives_row_value(stage) && program.fills_buffer(stage) &&
           (is_named || std::ranges::any_of(loads_of(stage.value), is_shared));
}

/// A nest over the rows of a reduction, which first computes that row of the map that it reduces.
std::optional<Nest> within_reduction(const Stage& map, Stage stage, Access load, int cores, bool is_named) {
    const auto coordinates = locate(stage, load, map);
    if (!coordinates || stage.iterations() != map.iterations() || stage.results() < cores)
        return std::nullopt;
    for (std::size_t digit = 0; digit < map.kept; ++digit) {
        if (!axes_covering((*coordinates)[digit], map.extents[digit], stage.extents, stage.extents.size()))
            return std::nullopt;
    }
    if (load.strides.back() != 1 || (!is_named && stage.extents.back() < kShortestRow)) return std::nullopt;
    auto moved = stage;
    moved.kept = stage.extents.size();
    moved.value = value_at(map, *coordinates, stage.extents.size());
    moved.store = std::move(load);
    moved.name = map.name;
    moved.operators = map.operators;
    return Nest{stage.kept_extents(), {moved, stage}};
}

using Joined = tl::expected<Nest, std::string>;

/// Why two stages can share no nest, whatever they read of each other; empty if they can.
std::string_view what_parts(const Stage& first, const Stage& stage, const Program& program) {
    const auto is_prepared = [&](const Stage& each) {
        return program.buffers[each.store.buffer].storage == Storage::Prepared;
    };
    if (stage.slices != first.slices) return "they run in different slices";
    if (is_prepared(first) != is_prepared(stage)) return "only one of them is prepared";
    if (stage.kind != StageKind::Plain || first.kind != StageKind::Plain)
        return "a scan, a scatter or a body is alone in its nest";
    if (first.unravelling != 0 || stage.unravelling != 0) return "unravelled stages have a nest of their own";
    if (as_contraction(stage)) return "a product must be the first stage of its nest";
    if (first.is_exact() || stage.is_exact()) return "a stage that is not in float32 is alone in its nest";
    if (program.patches(first) || program.patches(stage))
        return "an update of part of a buffer is alone in its nest";
    return "";
}

/// The nest with `stage` in it, if that is sound and, unless it `is_named`, worth while.
Joined joined(Nest nest, Stage stage, const Program& program, int cores, bool is_named) {
    const auto first = nest.stages.front();
    const tl::unexpected<std::string> other_rows("it reads more of the nest than its own row");
    if (const auto reason = what_parts(first, stage, program); !reason.empty())
        return tl::unexpected(std::string(reason));
    if (looks_up_in(nest, stage)) return other_rows;
    if (!is_named && transposed_axis(first))
        return tl::unexpected<std::string>("a change of layout is better alone");
    const auto loads = loads_from(nest, stage);
    if (loads.empty()) {
        if (!is_sibling(nest, stage, is_named) && !reduces_same_rows(nest, stage, program, is_named))
            return tl::unexpected<std::string>("it neither reads the nest's results nor has its rows");
        nest.stages.push_back(std::move(stage));
        return nest;
    }

    const auto has_one_writer = [&](const Access& load) {
        return program.fills_buffer(*nest.writer_of(load.buffer));
    };
    if (!std::ranges::all_of(loads, has_one_writer) || nest.writer_of(stage.store.buffer) != nullptr)
        return tl::unexpected<std::string>("several stages write one of its tensors");
    if (nest.stages.size() == 1 && first.is_map() && stage.reduces() && loads.size() == 1) {
        auto both = within_reduction(first, stage, loads.front(), cores, is_named);
        return both ? Joined(std::move(*both)) : other_rows;
    }
    const auto product = as_contraction(first);
    if (!is_named && !product && transposed_axis(stage))
        return tl::unexpected<std::string>("a change of layout is better alone");
    if (!align(nest, stage, loads.front())) return other_rows;
    for (const auto& load : loads_from(nest, stage)) {
        if (!reads_own_row(nest, stage, load)) return other_rows;
    }
    if (product && (nest.has_own_axes(stage) ||
                    as_contraction(nest.stages.front())->columns.size() != product->columns.size()))
        return tl::unexpected<std::string>(
            "a product takes only pointwise stages that keep its columns whole");
    // Only a reduction's results are worth staying in the row for, and only if there are rows for every core.
    const bool spreads = nest.has_own_axes(stage) && !stage.reduces();
    if (spreads && (!nest.reduces() || element_count(nest.rows) < cores))
        return tl::unexpected<std::string>("it is larger than a nest that reduces nothing");
    nest.stages.push_back(std::move(stage));
    return nest;
}

bool must_keep_order(const Stage& earlier, const Stage& later, const Program& program) {
    const auto disturbs = [&](const Stage& writer, const Stage& other) {
        return std::ranges::any_of(writer.buffers_written(), [&](BufferId id) {
            const auto& old = program.buffers[id].overwrites;
            return other.touches(id) || (old && other.reads(*old));
        });
    };
    return disturbs(earlier, later) || disturbs(later, earlier);
}

/// Puts `members` in the order in which `step` names them, as far as what they read allows.
void order_as_named(std::span<Stage> members, const Step& step, const Program& program) {
    const auto place = [&](const Stage& stage) { return std::ranges::find(step.targets, stage.name); };
    for (std::size_t next = 1; next < members.size(); ++next) {
        for (auto at = next; at > 0; --at) {
            auto& earlier = members[at - 1];
            auto& later = members[at];
            if (place(earlier) < place(later) || earlier.slices != later.slices ||
                must_keep_order(earlier, later, program))
                break;
            std::swap(earlier, later);
        }
    }
}

/// Makes neighbours of the stages that `step` names, by moving those between them to either side.
void gather(std::vector<Stage>& stages, const Step& step, const Program& program) {
    const auto is_member = [&](const Stage& stage) {
        return std::ranges::count(step.targets, stage.name) > 0;
    };
    const auto first = std::ranges::find_if(stages, is_member);
    auto end = first;
    for (std::size_t found = 0; end != stages.end() && found < step.targets.size(); ++end)
        found += is_member(*end) ? 1 : 0;
    while (end != first && !is_member(end[-1])) --end;
    if (std::all_of(first, end, is_member)) return order_as_named({first, end}, step, program);
    if (!first->slices.empty() || !end[-1].slices.empty()) return;

    std::vector<Stage> before;
    std::vector<Stage> members;
    std::vector<Stage> after;
    for (auto stage = first; stage != end; ++stage) {
        const auto follows = [&](const std::vector<Stage>& others) {
            return std::ranges::any_of(
                others, [&](const Stage& other) { return must_keep_order(other, *stage, program); });
        };
        // The stages of a loop over slices must stay together, so they can only go before.
        const bool is_late = follows(after) || (!is_member(*stage) && follows(members));
        if (is_late && (is_member(*stage) || !stage->slices.empty())) return;
        (is_member(*stage) ? members : is_late ? after : before).push_back(*stage);
    }
    order_as_named(members, step, program);
    std::ranges::move(after, std::ranges::move(members, std::ranges::move(before, first).out).out);
}

/// Whether `stage` would suffer more from tiles that suit the nest than from a launch of its own.
bool dwarfs(const Stage& stage, const Nest& nest) {
    const auto work = stage.iterations().largest();
    return work > kWorthALaunch && std::ranges::all_of(nest.stages, [&](const Stage& other) {
               return work > kMuchLarger * other.iterations().largest();
           });
}

/// Gives a nest with a single row an axis for it, so that every nest has one.
void add_row_axis(Nest& nest) {
    nest.rows = {1};
    for (auto& stage : nest.stages) {
        stage.change_accesses([](Access& access) { access.strides.insert(access.strides.begin(), 0); });
        stage.extents.insert(stage.extents.begin(), 1);
        ++stage.kept;
    }
}

}  // namespace

std::vector<Nest> form_nests(const Program& program, std::vector<Stage> stages, Requests& requests, int cores,
                             bool share_tiles) {
    for (const auto& step : requests.steps()) {
        if (step.word == "fuse" && std::ranges::none_of(step.targets, is_pattern))
            gather(stages, step, program);
    }
    std::vector<Nest> nests;
    std::set<const Step*> begun;
    std::set<const Step*> in_hand;  // the steps that name a stage of the last nest
    for (auto& stage : stages) {
        if (stage.unravelling != 0 && !nests.empty() &&
            nests.back().stages.back().unravelling == stage.unravelling &&
            nests.back().slices() == stage.slices && nests.back().rows == stage.extents) {
            nests.back().stages.push_back(std::move(stage));
            continue;
        }
        const auto asked = requests.on("fuse", stage.name).each();
        const bool is_named = std::ranges::any_of(asked, [&](const Asked& each) {
            return each.is_singled_out() && in_hand.contains(&each.last());
        });
        const bool may_join = !nests.empty() && !std::ranges::all_of(asked, &Asked::is_singled_out) &&
                              !(share_tiles && dwarfs(stage, nests.back()));
        auto larger = is_named || may_join
                          ? joined(nests.back(), stage, program,
                                   is_named || !stage.slices.empty() ? 1 : cores, is_named)
                          : tl::unexpected<std::string>("a stage that cannot move lies between them");
        if (!larger) in_hand.clear();
        for (const auto& each : asked) {
            const bool is_first = each.is_named() && begun.insert(&each.last()).second;
            larger || is_first ? each.grant() : each.decline(larger.error());
            in_hand.insert(&each.last());
        }
        if (larger)
            nests.back() = std::move(*larger);
        else
            nests.push_back({stage.kept_extents(), {std::move(stage)}});
    }
    for (auto& nest : nests) {
        if (nest.rows.empty()) add_row_axis(nest);
        if (nest.stages.size() > 1 && nest.stages.front().unravelling == 0)
            requests.record({"fuse", mapped(nest.stages, &Stage::name)});
    }
    return nests;
}

}  // namespace evokernel::compiler
