#include "core/compiler/passes/stream/chains.h"

#include <ranges>

#include "core/compiler/ir/axes.h"
#include "core/compiler/ir/chain.h"

namespace evokernel::compiler::streaming {
namespace {

[[noreturn]] void refuse_rows(const Nest& nest) {
    throw Obstacle{fmt::format(
        "the rows of `{}` are not those of the products round it. Fusing or inlining it by name may help",
        nest.name())};
}

bool feeds(const Nest& writer, const Nest& reader) {
    return std::ranges::any_of(writer.buffers_written(), [&](BufferId id) { return reader.reads(id); });
}

/// The fewest axes of which both lists are groupings.
std::optional<Extents> refined(Extents a, Extents b) {
    Extents both;
    for (auto* each : {&a, &b}) std::erase(*each, Size(1));
    while (!a.empty() && !b.empty()) {
        if (a.back() % b.back() != 0) std::swap(a, b);
        if (a.back() % b.back() != 0) return std::nullopt;
        both.insert(both.begin(), b.back());
        a.back() = a.back() / b.back();
        b.pop_back();
        if (a.back() == 1) a.pop_back();
    }
    return a.empty() && b.empty() ? std::optional(both) : std::nullopt;
}

/// Keeps the listed axes of a nest's rows, in that order. The others must have a length of one.
void arrange_rows(Nest& nest, const Axes& order) {
    for (auto& stage : nest.stages) {
        auto all = order;
        std::ranges::copy(axis_range(nest.rows.size(), stage.extents.size()), std::back_inserter(all));
        arrange_axes(stage, all);
        stage.kept -= nest.rows.size() - order.size();
    }
    nest.rows = pick(nest.rows, order);
}

/// Splits a nest's first axes into `rows`, which must refine them.
void split_rows(Nest& nest, const Extents& rows) {
    for (std::size_t axis = 0; axis < rows.size(); ++axis) {
        if (nest.rows[axis] == rows[axis]) continue;
        const auto inner = nest.rows[axis] / rows[axis];
        if (inner * rows[axis] != nest.rows[axis]) refuse_rows(nest);
        for (auto& stage : nest.stages) split_axis(stage, axis, inner);
        nest.rows = pick(nest.stages.front().extents, axis_range(0, nest.rows.size() + 1));
    }
}

void inline_in_nest(Nest& nest, const Stage& map) {
    for (auto& stage : nest.stages) {
        while (stage.reads(map.store.buffer)) {
            const auto loads = loads_of(stage.value);
            const auto found = std::ranges::find(loads, map.store.buffer, &Access::buffer);
            if (found == loads.end()) refuse_rows(nest);
            auto reader = stage;
            auto load = *found;
            const auto coordinates = locate(reader, load, map);
            if (!coordinates) refuse_rows(nest);
            if (const auto more = reader.extents.size() - stage.extents.size(); more > 0) {
                const auto rows = pick(reader.extents, axis_range(0, nest.rows.size() + more));
                if (element_count(rows) != element_count(nest.rows)) refuse_rows(nest);
                split_rows(nest, rows);
                continue;
            }
            const auto value = value_at(map, *coordinates, stage.extents.size());
            stage.is_product = as_contraction(stage).has_value();
            stage.value = replace_loads(
                stage.value, [&](const Access& other) { return other == load ? value : Expr(other); });
            stage.take_operators_of(map);
        }
    }
}

/// Puts a product's rows in the order in which they lie in `link`, and the axis `own` after them.
void order_by(Nest& nest, const Access& link, std::size_t own) {
    auto order = axis_range(0, nest.rows.size());
    std::erase_if(order, [&](std::size_t axis) { return axis == own || nest.rows[axis] == 1; });
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t axis) { return link.strides[axis].largest(); });
    order.push_back(own);
    arrange_rows(nest, order);
}

void order_last_product(Nest& nest, const Region& region) {
    auto product = as_contraction(nest.stages.front());
    if (product && region.writer_of(product->left.buffer) == nullptr) product = product->swapped();
    if (!product || region.writer_of(product->left.buffer) == nullptr || product->columns.size() != 1)
        throw Obstacle{
            "on this target, a stream over several nests ends in a product with one axis of columns"};
    order_by(nest, product->left, product->columns.front());
}

/// Whether `reader` finds what `load` wants among its own row's values, at its own term or column.
bool is_held(const Nest& nest, const Stage& reader, const Access& load, const Stage& writer) {
    const auto own = nest.rows.size();
    auto expected = writer.store;
    expected.buffer = load.buffer;
    expected.strides.resize(own);
    for (auto axis = own; axis < reader.extents.size(); ++axis) {
        const bool has_terms = reader.extents[axis] == Size(nest.stream->length);
        const bool is_along = yield_of(nest, writer) == (has_terms ? Yield::Terms : Yield::Columns);
        expected.strides.push_back(is_along ? writer.store.strides[own] : 0);
    }
    return load == expected && (yield_of(nest, writer) == Yield::One || nest.has_own_axes(reader));
}

}  // namespace

std::optional<std::size_t> product_before(const Plan& plan, std::size_t position) {
    auto needed = plan.nests[position].buffers_read();
    while (position-- > 0) {
        const auto& nest = plan.nests[position];
        if (std::ranges::none_of(nest.buffers_written(), [&](BufferId id) { return needed.contains(id); }))
            continue;
        if (as_contraction(nest.stages.front())) return position;
        needed.merge(nest.buffers_read());
    }
    return std::nullopt;
}

std::optional<std::size_t> product_after(const Plan& plan, std::size_t position) {
    for (auto later = position + 1; later < plan.nests.size(); ++later) {
        if (feeds(plan.nests[position], plan.nests[later]))
            return as_contraction(plan.nests[later].stages.front()) ? std::optional(later) : std::nullopt;
    }
    return std::nullopt;
}

std::size_t clear_the_way(const Plan& plan, std::vector<Nest>& nests) {
    const auto disturbs = [&](const Nest& writer, const Nest& other) {
        return std::ranges::any_of(writer.buffers_written(), [&](BufferId id) {
            const auto& old = plan.buffers[id].overwrites;
            return other.reads(id) || other.writer_of(id) != nullptr || (old && other.reads(*old));
        });
    };
    const auto& scores = nests.front().rows;
    const auto is_mask = [&](const Nest& nest) {
        return !nest.reduces() && !nest.is_exact() && nest.rows.size() > 1 &&
               nest.rows.back() == scores.back() && !feeds(nest, nests.back());
    };
    std::vector<Nest> early;
    std::vector staying{nests.front()};
    for (const auto& nest : std::span(nests).subspan(1)) {
        const auto must_precede = [&](const Nest& other) {
            return disturbs(other, nest) || disturbs(nest, other);
        };
        (is_mask(nest) || std::ranges::any_of(staying, must_precede) ? staying : early).push_back(nest);
    }
    const auto count = early.size();
    std::ranges::move(staying, std::back_inserter(early));
    nests = std::move(early);
    return count;
}

std::vector<Nest> with_common_rows(const Plan& plan, const Region& region) {
    const auto head = region.first.nest;
    const auto all = std::span(plan.nests).subspan(head, region.last.nest + 1 - head);
    std::vector<Nest> nests(all.begin(), all.end());
    const auto terms_axis = [&](std::size_t position) {
        const auto axis = std::ranges::find(region.members, head + position, &Member::nest)->axis;
        return axis && *axis < all[position].rows.size() ? axis : std::nullopt;
    };
    for (const auto& member : region.members) {
        if (member.axis && !member.accumulates() && member.is_wanted_later)
            throw Obstacle{
                fmt::format("`{}` is read after the loop, and would never be stored", member.stage->name)};
    }
    for (const auto& nest : all) {
        if (std::ranges::any_of(nest.buffers_written(),
                                [&](BufferId id) { return plan.buffers[id].overwrites.has_value(); }))
            throw Obstacle{
                fmt::format("`{}` changes a buffer, which other rows may still need", nest.name())};
    }
    if (!terms_axis(0)) refuse_rows(nests.front());

    for (auto position = nests.size() - 2; position > 0; --position) {
        if (!terms_axis(position)) continue;
        for (const auto& map : std::views::reverse(nests[position].stages)) {
            if (!map.is_map() || map.results() != plan.buffers[map.store.buffer].elements)
                refuse_rows(nests[position]);
            for (auto& later : std::span(nests).subspan(position + 1)) inline_in_nest(later, map);
        }
        nests.erase(nests.begin() + static_cast<std::ptrdiff_t>(position));
    }
    order_by(nests.front(), Access(nests.front().stages.front().store), *terms_axis(0));
    order_last_product(nests.back(), region);

    Extents rows(nests.front().rows.begin(), nests.front().rows.end() - 1);
    for (auto& nest : std::span(nests).subspan(1)) {
        auto own = nest.rows;
        if (&nest == &nests.back()) own.pop_back();
        const auto both = refined(rows, own);
        if (!both || both->empty() || std::ranges::count(own, Size(1)) > 0) refuse_rows(nest);
        rows = *both;
    }
    for (auto& nest : nests) split_rows(nest, rows);
    return nests;
}

void require_chain(const Plan& plan, const Nest& nest, std::int64_t widest) {
    const auto chain = as_chain(nest);
    if (!chain)
        throw Obstacle{"its products do not have one axis of depth, and rows that share their operands"};
    const auto own = nest.rows.size();
    for (const auto& width : {chain->first->extents.back(), chain->second->extents[own]}) {
        if (width.upper_bound() > widest)
            throw Obstacle{fmt::format("a row of {} is more than the {} that a block holds", width, widest)};
    }
    const auto is_made_here = [&](BufferId id) { return nest.writer_of(id) != nullptr; };
    for (const auto& operand :
         {chain->front.left_value(), chain->front.right_value(), chain->back.right_value()}) {
        if (std::ranges::any_of(operand.buffers(), is_made_here))
            throw Obstacle{"only the second product may read what the stream makes, and in one operand"};
    }
    for (const auto& stage : nest.stages) {
        const auto loads = loads_of(stage.value);
        for (const auto& access : stage.accesses()) {
            const auto* writer = nest.writer_of(access.buffer);
            if (writer == nullptr || writer == &stage) continue;
            if (std::ranges::count(loads, access) == 0 || plan.buffers[access.buffer].writers > 1 ||
                !is_held(nest, stage, access, *writer))
                throw Obstacle{
                    fmt::format("`{}` reads more of `{}` than its own row", stage.name, writer->name)};
        }
    }
}

}  // namespace evokernel::compiler::streaming
