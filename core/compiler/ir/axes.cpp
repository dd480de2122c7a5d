#include "core/compiler/ir/axes.h"

#include <algorithm>

namespace evokernel::compiler {
namespace {

// Along a shorter axis, there is too little to transpose in registers.
constexpr std::int64_t kShortestTransposedAxis = 4;

void insert_before(Extents& values, std::size_t position, const Size& value) {
    values.insert(values.begin() + static_cast<std::ptrdiff_t>(position), value);
}

void split_access(Access& access, std::size_t axis, const Size& inner) {
    insert_before(access.strides, axis, access.strides[axis] * inner);
}

void sort_axes(Stage& stage) {
    const auto accesses = stage.accesses();
    const auto rank = [&](std::size_t axis) {
        const bool is_kept = axis < stage.kept;
        const bool is_in_order = !is_kept && stage.kind != StageKind::Plain;
        const auto stride = (is_kept ? stage.store : accesses.front()).strides[axis].magnitude().largest();
        return std::pair(is_kept, is_in_order ? 0 : stride);
    };
    auto order = axis_range(0, stage.extents.size());
    std::erase_if(order, [&](std::size_t axis) { return stage.extents[axis] == 1; });
    std::ranges::stable_sort(order, std::greater{}, rank);
    const auto kept = std::ranges::count_if(order, [&](std::size_t axis) { return axis < stage.kept; });
    arrange_axes(stage, order);
    stage.kept = static_cast<std::size_t>(kept);
}

void merge_axes(Stage& stage) {
    const auto accesses = stage.accesses();
    Axes survivors;
    std::size_t merged_kept = 0;
    for (std::size_t axis = 0; axis < stage.extents.size(); ++axis) {
        const auto next = axis + 1;
        if (next < stage.extents.size() && next != stage.kept &&
            runs_on(accesses, stage.extents, axis, next)) {
            stage.extents[next] *= stage.extents[axis];
            merged_kept += axis < stage.kept ? 1 : 0;
        } else {
            survivors.push_back(axis);
        }
    }
    arrange_axes(stage, survivors);
    stage.kept -= merged_kept;
}

/// Splits the consumer's axes that cross the address `cut`. False if one does not divide there.
bool split_at(Stage& consumer, Access& load, const Size& cut) {
    for (std::size_t axis = 0; axis < consumer.extents.size(); ++axis) {
        const auto stride = load.strides[axis].magnitude();
        if (stride == 0 || stride >= cut || stride * (consumer.extents[axis] - 1) < cut) continue;
        const auto inner = cut / stride;
        if (cut % stride != 0 || consumer.extents[axis] % inner != 0) return false;
        if (consumer.kind == StageKind::Scan && axis >= consumer.kept) return false;
        split_axis(consumer, axis, inner);
        split_access(load, axis, inner);
    }
    return true;
}

}  // namespace

void split_axis(Stage& stage, std::size_t axis, const Size& inner) {
    stage.change_accesses([&](Access& access) { split_access(access, axis, inner); });
    insert_before(stage.extents, axis, stage.extents[axis] / inner);
    stage.extents[axis + 1] = inner;
    if (axis < stage.kept) ++stage.kept;
}

void arrange_axes(Stage& stage, const Axes& order) {
    if (order == axis_range(0, stage.extents.size())) return;
    stage.change_accesses([&](Access& access) { access.strides = pick(access.strides, order); });
    stage.extents = pick(stage.extents, order);
}

void simplify_axes(Stage& stage) {
    sort_axes(stage);
    merge_axes(stage);
}

bool runs_on(const std::vector<Access>& accesses, const Extents& extents, std::size_t outer,
             std::size_t inner) {
    return std::ranges::all_of(accesses, [&](const Access& access) {
        return access.strides[outer] == access.strides[inner] * extents[inner];
    });
}

std::optional<std::vector<Coordinate>> locate(Stage& consumer, Access& load, const Stage& producer) {
    if (!load.lookups.empty() || !load.bounds.empty()) return std::nullopt;
    const auto& units = producer.store.strides;
    auto digits = axis_range(0, producer.kept);
    std::ranges::sort(digits, std::greater{}, [&](std::size_t digit) { return units[digit].largest(); });
    for (const auto digit : digits) {
        if (!split_at(consumer, load, units[digit])) return std::nullopt;
    }
    // The buffer is dense, so an address is a number whose digits are the producer's indices.
    std::vector<Coordinate> coordinates(producer.kept);
    auto offset = load.offset;
    for (const auto digit : digits) {
        const auto& unit = units[digit];
        const auto& base = producer.extents[digit];
        auto& coordinate = coordinates[digit] = {offset / unit, Extents(consumer.extents.size())};
        offset = offset % unit;
        auto lowest = coordinate.start;
        auto highest = coordinate.start;
        for (std::size_t axis = 0; axis < consumer.extents.size(); ++axis) {
            const auto& stride = load.strides[axis];
            if (stride.magnitude() < unit || stride.magnitude() >= unit * base) continue;
            if (stride % unit != 0) return std::nullopt;
            coordinate.factors[axis] = stride / unit;
            (stride < 0 ? lowest : highest) += stride / unit * (consumer.extents[axis] - 1);
        }
        const bool carries = lowest.lower_bound() < 0 || (base - highest).lower_bound() < 1;
        if (carries) return std::nullopt;
    }
    return offset == 0 ? std::optional(coordinates) : std::nullopt;
}

Expr value_at(const Stage& producer, const std::vector<Coordinate>& coordinates, std::size_t consumer_axes) {
    return change_loads(producer.value, [&](Access& load) {
        Extents strides(consumer_axes);
        for (std::size_t digit = 0; digit < coordinates.size(); ++digit) {
            load.offset += load.strides[digit] * coordinates[digit].start;
            for (std::size_t axis = 0; axis < consumer_axes; ++axis)
                strides[axis] += load.strides[digit] * coordinates[digit].factors[axis];
        }
        for (auto axis = producer.kept; axis < producer.extents.size(); ++axis)
            strides.push_back(load.strides[axis]);
        load.strides = std::move(strides);
    });
}

std::optional<Access> main_load(const Expr& value, const Extents& extents) {
    for (auto& load : loads_of(value)) {
        const auto varies = [&](std::size_t axis) { return extents[axis] == 1 || load.strides[axis] != 0; };
        if (load.is_plain() && std::ranges::all_of(axis_range(0, extents.size()), varies))
            return std::move(load);
    }
    return std::nullopt;
}

std::optional<std::size_t> transposed_axis(const Stage& stage) {
    if (!stage.is_map() || stage.is_exact() || stage.extents.size() < 2) return std::nullopt;
    if (stage.store.strides.back() != 1 || stage.extents.back() < kShortestTransposedAxis)
        return std::nullopt;
    const auto load = main_load(stage.value, stage.extents);
    if (!load || load->strides.back().magnitude() <= 2) return std::nullopt;
    for (std::size_t axis = 0; axis + 1 < stage.extents.size(); ++axis) {
        if (load->strides[axis] == 1 && stage.extents[axis] >= kShortestTransposedAxis) return axis;
    }
    return std::nullopt;
}

}  // namespace evokernel::compiler
