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

/// Reshapes `step` and the nest's rows until the step's first axes are the rows that `load` reads.
bool align(Nest& nest, Step& step, Access load) {
    const auto coordinates = locate(step, load, *nest.writer_of(load.buffer));
    if (!coordinates) return false;
    Axes order;
    Extents rows;
    for (std::size_t row = 0; row < nest.rows.size(); ++row) {
        const auto axes = axes_covering((*coordinates)[row], nest.rows[row], step.extents, step.kept);
        if (!axes) return false;
        for (const auto axis : *axes) {
            const auto& inner = (*coordinates)[row].factors[axis];
            for (auto& earlier : nest.steps) {
                if (inner != 1) split_axis(earlier, rows.size(), inner);
            }
            order.push_back(axis);
            rows.push_back(step.extents[axis]);
        }
    }
    nest.rows = rows;
    for (std::size_t axis = 0; axis < step.extents.size(); ++axis) {
        if (std::ranges::count(order, axis) == 0) order.push_back(axis);
    }
    arrange_axes(step, order);
    return !step.reduces() || nest.gives_row_value(step);
}

bool reads_own_row(const Nest& nest, Step step, Access load) {
    const auto coordinates = locate(step, load, *nest.writer_of(load.buffer));
    for (std::size_t row = 0; coordinates && row < nest.rows.size(); ++row) {
        if (axes_covering((*coordinates)[row], nest.rows[row], step.extents, step.kept) != Axes{row})
            return false;
    }
    return coordinates.has_value();
}

std::vector<Access> loads_from(const Nest& nest, const Step& step) {
    auto loads = loads_of(step.value);
    std::erase_if(loads, [&](const Access& load) { return nest.writer_of(load.buffer) == nullptr; });
    return loads;
}

bool looks_up_in(const Nest& nest, const Step& step) {
    return std::ranges::any_of(loads_of(step.value), [&](const Access& load) {
        return std::ranges::any_of(load.lookups, [&](const Lookup& lookup) {
            return nest.writer_of(lookup.index.buffer) != nullptr || nest.writer_of(load.buffer) != nullptr;
        });
    });
}

/// Maps of the same extents that load from the same buffer are best done side by side.
bool is_sibling(const Nest& nest, const Step& step) {
    const auto is_shared = [&](BufferId buffer) { return buffer != kCounting && nest.reads(buffer); };
    return !nest.reduces() && step.is_map() && step.extents == nest.rows && !transposed_axis(step) &&
           std::ranges::any_of(step.value.buffers(), is_shared);
}

/// So are reductions of the same rows, since the second then finds its row in the cache.
bool reduces_same_rows(const Nest& nest, const Step& step, const Program& program) {
    const auto& first = nest.steps.front();
    const auto first_loads = loads_of(first.value);
    const auto is_shared = [&](const Access& load) {
        return !load.counts() && std::ranges::count(first_loads, load) > 0;
    };
    return step.reduces() && first.reduces() && !as_contraction(first) && step.extents == first.extents &&
           nest.gives_row_value(step) && program.fills_buffer(step) &&
           std::ranges::any_of(loads_of(step.value), is_shared);
}

/// A nest over the rows of a reduction, which first computes that row of the map that it reduces.
std::optional<Nest> within_reduction(const Step& map, Step step, Access load, int cores) {
    const auto coordinates = locate(step, load, map);
    if (!coordinates || step.iterations() != map.iterations() || step.results() < cores) return std::nullopt;
    for (std::size_t digit = 0; digit < map.kept; ++digit) {
        if (!axes_covering((*coordinates)[digit], map.extents[digit], step.extents, step.extents.size()))
            return std::nullopt;
    }
    if (load.strides.back() != 1 || step.extents.back() < kShortestRow) return std::nullopt;
    auto moved = step;
    moved.kept = step.extents.size();
    moved.value = value_at(map, *coordinates, step.extents.size());
    moved.store = std::move(load);
    return Nest{step.kept_extents(), {moved, step}};
}

/// The nest with `step` in it, if that is both sound and worth while.
std::optional<Nest> joined(Nest nest, Step step, const Program& program, int cores) {
    const auto first = nest.steps.front();
    if (step.slices != first.slices || step.kind != StepKind::Plain || first.kind != StepKind::Plain ||
        as_contraction(step) || transposed_axis(first) || looks_up_in(nest, step)) {
        return std::nullopt;
    }
    if (first.is_exact() || step.is_exact() || program.patches(first) || program.patches(step))
        return std::nullopt;
    const auto loads = loads_from(nest, step);
    if (loads.empty()) {
        if (!is_sibling(nest, step) && !reduces_same_rows(nest, step, program)) return std::nullopt;
        nest.steps.push_back(std::move(step));
        return nest;
    }
    const auto has_one_writer = [&](const Access& load) {
        return program.fills_buffer(*nest.writer_of(load.buffer));
    };
    if (!std::ranges::all_of(loads, has_one_writer)) return std::nullopt;
    if (nest.writer_of(step.store.buffer) != nullptr) return std::nullopt;  // two parts of a concatenation
    if (nest.steps.size() == 1 && first.is_map() && step.reduces() && loads.size() == 1)
        return within_reduction(first, step, loads.front(), cores);

    const auto product = as_contraction(first);
    if (!product && transposed_axis(step)) return std::nullopt;
    if (!align(nest, step, loads.front())) return std::nullopt;
    for (const auto& load : loads_from(nest, step)) {
        if (!reads_own_row(nest, step, load)) return std::nullopt;
    }
    // A product takes only an epilogue, and keeps its columns whole.
    if (product && (nest.has_own_axes(step) ||
                    as_contraction(nest.steps.front())->columns.size() != product->columns.size()))
        return std::nullopt;
    // Only a reduction's results are worth staying in the row for, and only if there are rows for every core.
    const bool spreads = nest.has_own_axes(step) && !step.reduces();
    if (spreads && (!nest.reduces() || element_count(nest.rows) < cores)) return std::nullopt;
    nest.steps.push_back(std::move(step));
    return nest;
}

/// Whether `step` would suffer more from tiles that suit the nest than from a launch of its own.
bool dwarfs(const Step& step, const Nest& nest) {
    const auto work = step.iterations().largest();
    return work > kWorthALaunch && std::ranges::all_of(nest.steps, [&](const Step& other) {
               return work > kMuchLarger * other.iterations().largest();
           });
}

/// Gives a nest with a single row an axis for it, so that every nest has one.
void add_row_axis(Nest& nest) {
    nest.rows = {1};
    for (auto& step : nest.steps) {
        step.change_accesses([](Access& access) { access.strides.insert(access.strides.begin(), 0); });
        step.extents.insert(step.extents.begin(), 1);
        ++step.kept;
    }
}

}  // namespace

std::vector<Nest> form_nests(const Program& program, const std::vector<Step>& steps, bool fuse, int cores,
                             bool share_tiles) {
    std::vector<Nest> nests;
    for (const auto& step : steps) {
        const int sharing = step.slices.empty() ? cores : 1;
        const bool may_join = fuse && !nests.empty() && !(share_tiles && dwarfs(step, nests.back()));
        if (auto larger = may_join ? joined(nests.back(), step, program, sharing) : std::nullopt) {
            nests.back() = std::move(*larger);
        } else {
            nests.push_back({step.kept_extents(), {step}});
        }
    }
    for (auto& nest : nests) {
        if (nest.rows.empty()) add_row_axis(nest);
    }
    return nests;
}

}  // namespace evokernel::compiler
