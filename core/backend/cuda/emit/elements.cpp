#include "core/backend/cuda/emit/elements.h"

#include <algorithm>
#include <utility>

namespace evokernel::compiler::cuda {
namespace {

bool runs_along(const Access& access, std::size_t axis) {
    return !access.counts() && access.strides[axis] == 1 && !access.looks_up_along(axis);
}

bool is_aligned(const Access& access, const Lanes& lanes) {
    auto moves = access.strides;
    moves[lanes.axis] = access.offset;
    for (const auto& lookup : access.lookups) moves.push_back(lookup.pitch);
    return std::ranges::all_of(moves, [&](const Size& move) { return move % lanes.width == 0; });
}

std::string guarded(std::string_view condition) {
    return condition.empty() ? "" : fmt::format("if ({}) ", condition);
}

}  // namespace

std::optional<std::int64_t> aligned_width(const Plan& plan, const std::vector<Access>& accesses,
                                          std::size_t axis, const Size& extent) {
    auto contiguous = accesses;
    std::erase_if(contiguous, [&](const Access& access) { return !runs_along(access, axis); });
    if (contiguous.empty()) return std::nullopt;
    const bool has_halves = std::ranges::any_of(contiguous, [&](const Access& access) {
        return element_bytes(plan.buffers[access.buffer].dtype) == 2;
    });
    Lanes lanes{axis, has_halves ? 8 : 4};
    const auto fits = [&](const Access& access) { return is_aligned(access, lanes); };
    while (lanes.width > 1 && (extent % lanes.width != 0 || !std::ranges::all_of(contiguous, fits)))
        lanes.width /= 2;
    return lanes.width;
}

void Elements::set_lanes(Lanes lanes) {
    lanes_ = lanes;
    if (lanes.width > 1) unit_.helpers.need("cuda/lanes.h");
}

std::string Elements::type() const {
    return lanes_.width == 1 ? "float" : fmt::format("Lanes<{}>", lanes_.width);
}

std::string Elements::filled(std::string_view value) const {
    return lanes_.width == 1 ? std::string(value) : fmt::format("filled<{}>({})", lanes_.width, value);
}

std::string Elements::in_lane(const std::string& variable) const {
    return lanes_.width == 1 ? variable : variable + "[lane]";
}

std::string Elements::fresh_name(const std::string& stem) {
    auto name = stem;
    while (uses_of_name_[name]++ > 0) name = fmt::format("{}_{}", stem, uses_of_name_[stem]);
    return name;
}

void Elements::unflatten(std::string_view flat_index, const Axes& axes, const Extents& extents) {
    auto moving = axes;
    std::erase_if(moving, [&](std::size_t axis) { return extents[axis] == 1; });
    const auto units = dense_strides(pick(extents, moving));
    for (std::size_t i = 0; i < moving.size(); ++i) {
        auto index = units[i] == 1 ? std::string(flat_index) : fmt::format("{} / {}", flat_index, units[i]);
        if (i > 0) index += fmt::format(" % {}", extents[moving[i]]);
        body_.line("const Index {} = {};", index_name(nest_, moving[i]), index);
    }
}

void Elements::hold_once(const Access& access, const std::string& variable) {
    held_once_.emplace_back(access, in_lane(variable));
}

bool Elements::is_contiguous(const Access& access) const {
    return lanes_.width > 1 && runs_along(access, lanes_.axis) && is_aligned(access, lanes_);
}

Access Elements::in_own_lane(Access access) const {
    if (lanes_.width > 1)
        access.change_all(
            [&](Access& each) { each.offset += Size(Symbol{"lane"}) * each.strides[lanes_.axis]; });
    return access;
}

std::string Elements::place(const Access& access) {
    return element(nest_, access, [&](BufferId buffer, const std::string& address) {
        kernel_.arguments.insert(buffer);
        return fmt::format("{}[{}]", unit_.plan.buffers[buffer].name, address);
    });
}

std::string Elements::scalar(const Access& access) {
    const auto text = place(in_own_lane(access));
    return unit_.plan.buffers[access.buffer].dtype == DType::Float32 ? text : fmt::format("float({})", text);
}

std::string Elements::load(const Access& access) {
    return lanes_.width == 1 ? scalar(access) : fmt::format("load<{}>(&{})", lanes_.width, place(access));
}

void Elements::for_each_lane(const Expr& value, const std::function<std::string(const std::string&)>& use) {
    const auto in_registers = [&](const Access& access) -> const std::string* {
        if (const auto held = held_buffers_.find(access.buffer); held != held_buffers_.end())
            return &held->second;
        const auto held = std::ranges::find(held_once_, access, &std::pair<Access, std::string>::first);
        return held == held_once_.end() ? nullptr : &held->second;
    };
    for (const auto& access : loads_of(value)) {
        if (in_registers(access) != nullptr || !is_contiguous(access)) continue;
        const auto& name = unit_.plan.buffers[access.buffer].name;
        const auto variable = fresh_name("some" + name.substr(name.find('_')));
        body_.line("const auto {} = {};", variable, load(access));
        hold_once(access, variable);
    }
    if (lanes_.width > 1) {
        body_.line("#pragma unroll");
        body_.open("for (int lane = 0; lane < {}; ++lane)", lanes_.width);
    }
    body_.line("{};", use(arithmetic_.write(body_, value, [&](const Access& access) {
                   const auto* held = in_registers(access);
                   return held != nullptr ? *held : scalar(access);
               })));
    if (lanes_.width > 1) body_.close();
    held_once_.clear();
}

void Elements::define(const std::string& variable, const Expr& value) {
    if (lanes_.width > 1) body_.line("{} {};", type(), variable);
    for_each_lane(value, [&](const std::string& text) {
        return fmt::format("{}{} = {}", lanes_.width == 1 ? "const float " : "", in_lane(variable), text);
    });
}

void Elements::store(const Access& access, const std::string& variable, std::string_view condition) {
    if (lanes_.width == 1 || is_contiguous(access)) {
        body_.call(guarded(condition) + "store", {"&" + place(access), variable}, ";");
        return;
    }
    body_.line("#pragma unroll");
    body_.open("for (int lane = 0; lane < {}; ++lane)", lanes_.width);
    body_.call(guarded(condition) + "store", {"&" + place(in_own_lane(access)), in_lane(variable)}, ";");
    body_.close();
}

void Elements::write_row_value(const Step& step, std::string_view condition) {
    const auto variable = fresh_name(row_variable(unit_.plan.buffers[step.store.buffer]));
    define(variable, step.value);
    keep_row_value(step, variable, condition);
}

void Elements::keep_row_value(const Step& step, const std::string& variable, std::string_view condition) {
    const auto buffer = step.store.buffer;
    if (step.kind == StepKind::Plain) hold(buffer, in_lane(variable));
    if (step.kind != StepKind::Plain || unit_.plan.escapes(nest_, buffer))
        store(step.store, variable, condition);
}

}  // namespace evokernel::compiler::cuda
