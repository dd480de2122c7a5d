#include "core/backend/cpu/dialect/lanes.h"

#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cpu {

void Lanes::unflatten(std::string_view flat_index, const Axes& axes, const std::vector<Access>& accesses) {
    const auto& rows = job_.nest.rows;
    folded_axes_.clear();
    Size inner = 1;
    for (auto end = axes.size(); end > 0;) {
        auto first = end - 1;
        auto extent = rows[axes[first]];
        for (; first > 0 && runs_on(accesses, rows, axes[first - 1], axes[first]); --first) {
            folded_axes_.insert(axes[first - 1]);
            extent *= rows[axes[first - 1]];
        }
        body_.code.line("const int64_t {} = {}{}{};", index_name(job_.nest, axes[end - 1]), flat_index,
                        inner == 1 ? "" : fmt::format(" / {}", inner),
                        first == 0 ? "" : fmt::format(" % {}", extent));
        inner *= extent;
        end = first;
    }
}

std::string Lanes::value_of(const Expr& value, Axis lane_axis, const Arithmetic::Loader& own) {
    return arithmetic_.write(body_.code, value, [&](const Access& access) {
        if (in_registers.contains(access.buffer)) return row_value(access.buffer);
        auto text = own ? own(access) : "";
        return text.empty() ? load(access, lane_axis) : text;
    });
}

Access Lanes::as_seen(Access access) const {
    access.change_all([&](Access& each) {
        for (const auto axis : folded_axes_) each.strides[axis] = 0;
    });
    if (on_stack.contains(access.buffer)) std::fill_n(access.strides.begin(), job_.nest.rows.size(), 0);
    return access;
}

std::string Lanes::place(const Access& access) {
    return element(job_.nest, as_seen(access), [&](BufferId buffer, const std::string& address) {
        if (!on_stack.contains(buffer)) body_.arguments.insert(buffer);
        return fmt::format("{}[{}]", job_.plan.buffers[buffer].name, address);
    });
}

/// A function of the lane that gives its element.
std::string Lanes::in_each_lane(const Access& access, std::size_t lane_axis) {
    const auto moved = moved_along(access, lane_axis, variable("lane"));
    return fmt::format("[&](int64_t lane) -> {} {{ return {}; }}",
                       access.bounds.empty() ? "decltype(auto)" : "float",
                       guarded(job_.nest, as_seen(moved), place(moved)));
}

std::string Lanes::load_inside(const Access& access, Axis lane_axis) {
    if (!lane_axis || !access.varies_along(*lane_axis)) return fmt::format("splat({})", place(access));
    const auto& stride = access.strides[*lane_axis];
    if (access.looks_up_along(*lane_axis))
        return fmt::format("load_each({}, lanes)", in_each_lane(access, *lane_axis));
    if (access.counts()) return fmt::format("count_from({}, {})", place(access), stride);
    if (stride == 1) return fmt::format("load({}, lanes)", pointer(access));
    return fmt::format("gather({}, {}, lanes)", pointer(access), stride);
}

std::string Lanes::load(const Access& access, Axis lane_axis) {
    auto inside = load_inside(access, lane_axis);
    if (access.bounds.empty()) return inside;
    if (!lane_axis || !access.is_bounded_along(*lane_axis))
        return fmt::format("({} ? {} : splat({}))", within_bounds(access), inside,
                           float_literal(access.fill));
    // Where the first lane and the last are inside, so are those between.
    auto last = moved_along(access, lane_axis, variable("lanes") - 1);
    std::erase_if(last.bounds, [&](const Bound& bound) { return bound.position.strides[*lane_axis] == 0; });
    return fmt::format("({} && {} ? {} : load_each({}, lanes))", within_bounds(access), within_bounds(last),
                       inside, in_each_lane(access, *lane_axis));
}

void Lanes::store(const Access& access, Axis lane_axis, const std::string& value) {
    const auto stride = lane_axis ? access.strides[*lane_axis] : 1;
    const auto* lanes = lane_axis ? "lanes" : "1";
    auto& code = body_.code;
    if (lane_axis && access.looks_up_along(*lane_axis)) {
        code.call("store_each", {in_each_lane(access, *lane_axis), value, lanes}, ";");
    } else if (stride != 1) {
        code.call("scatter", {pointer(access), stride.text(), value, lanes}, ";");
    } else {
        const bool bypasses =
            job_.tiling.bypasses && lane_axis && may_bypass_cache(job_.plan, access, *lane_axis);
        code.call(bypasses ? "stream" : "store", {pointer(access), value, lanes}, ";");
    }
}

void Lanes::prefetch(const Stage& stage) {
    if (!job_.tiling.prefetches) return;
    for (const auto& ahead : worth_prefetching(job_, job_.tiling, stage))
        body_.code.line("__builtin_prefetch({}{});", pointer(ahead),
                        job_.tiling.lanes == kTerms ? ", 0, 2" : "");
}

}  // namespace evokernel::compiler::cpu
