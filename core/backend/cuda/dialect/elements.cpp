#include "core/backend/cuda/dialect/elements.h"

#include <algorithm>
#include <utility>

#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::cuda {
namespace {

/// The device's library has most functions, which cuda/basics.h names.
Spelling library_spelling(Op op) {
    const auto usual = usual_spelling(op);
    if (op == Op::RoundToFloat16) return {usual.pattern, "cuda/round_to_float16.h"};
    if (op == Op::RoundToBFloat16) return {usual.pattern, "cuda/round_to_bfloat16.h"};
    return op == Op::Maximum || op == Op::Minimum ? usual : Spelling{usual.pattern};
}

Spelling fast_spelling(Op op) {
    constexpr auto kHelper = "cuda/machine/fast_maths.h";
    if (op == Op::Exponential) return {"fast_exponential({})", kHelper};
    if (op == Op::Logarithm) return {"fast_logarithm({})", kHelper};
    return op == Op::Divide ? Spelling{"fast_quotient({}, {})", kHelper} : library_spelling(op);
}

std::string only_if(std::string_view condition) {
    return condition.empty() ? "" : fmt::format("if ({}) ", condition);
}

}  // namespace

Elements::Elements(const NestJob& job, Helpers& helpers, NestBody& kernel)
    : plan_(job.plan),
      nest_(job.nest),
      kernel_(kernel),
      arithmetic_(helpers, false, job.tiling.approximates ? fast_spelling : library_spelling) {}

void Elements::set_lanes(Lanes lanes) {
    lanes_ = lanes;
    if (lanes_.width > 1) arithmetic_.need("cuda/lanes.h");
}

std::string Elements::type() const { return lanes_.width == 1 ? "float" : "Lanes<kWidth>"; }

std::string Elements::filled(std::string_view value) const {
    return lanes_.width == 1 ? std::string(value) : fmt::format("filled<kWidth>({})", value);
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
    return lanes_.width > 1 && moves_as_vector(access, lanes_.axis, lanes_.width);
}

Access Elements::in_own_lane(const Access& access) const {
    return lanes_.width > 1 ? moved_along(access, lanes_.axis, variable("lane")) : access;
}

std::string Elements::place(const Access& access) {
    return element(nest_, access, [&](BufferId buffer, const std::string& address) {
        kernel_.arguments.insert(buffer);
        return fmt::format("{}[{}]", plan_.buffers[buffer].name, address);
    });
}

std::string Elements::scalar(const Access& access) {
    const auto own = in_own_lane(access);
    const auto text = place(own);
    return guarded(
        nest_, own,
        plan_.buffers[access.buffer].dtype == DType::Float32 ? text : fmt::format("float({})", text));
}

std::string Elements::load(const Access& access) {
    return lanes_.width == 1 ? scalar(access) : fmt::format("load<kWidth>(&{})", place(access));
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
        const auto& name = plan_.buffers[access.buffer].name;
        const auto variable = fresh_name("some" + name.substr(name.find('_')));
        body_.line("const auto {} = {};", variable, load(access));
        hold_once(access, variable);
    }
    if (lanes_.width > 1) {
        body_.line("#pragma unroll");
        body_.open("for (int lane = 0; lane < kWidth; ++lane)");
    }
    body_.line("{};", use(arithmetic_.write(body_, value, [&](const Access& access) {
                   const auto* held = in_registers(access);
                   return held != nullptr ? *held : scalar(access);
               })));
    if (lanes_.width > 1) body_.close();
    held_once_.clear();
}

std::string Elements::value_of(const Expr& value) {
    return arithmetic_.write(body_, value, [&](const Access& access) { return scalar(access); });
}

void Elements::carry(BufferId to, BufferId from) {
    body_.line("{} = {};", row_variables_.at(to), row_variables_.at(from));
}

void Elements::define(const std::string& variable, const Expr& value, bool may_change) {
    if (lanes_.width > 1) body_.line("{} {};", type(), variable);
    for_each_lane(value, [&](const std::string& text) {
        return fmt::format("{}{} = {}",
                           lanes_.width > 1 ? ""
                           : may_change     ? "float "
                                            : "const float ",
                           in_lane(variable), text);
    });
}

void Elements::store(const Access& access, const std::string& variable, std::string_view condition) {
    if (lanes_.width == 1 || is_contiguous(access)) {
        body_.call(only_if(condition) + "store", {"&" + place(access), variable}, ";");
        return;
    }
    body_.line("#pragma unroll");
    body_.open("for (int lane = 0; lane < kWidth; ++lane)");
    body_.call(only_if(condition) + "store", {"&" + place(in_own_lane(access)), in_lane(variable)}, ";");
    body_.close();
}

void Elements::write_row_value(const Stage& stage, std::string_view condition) {
    const auto variable = fresh_name(row_variable(plan_.buffers[stage.store.buffer]));
    define(variable, stage.value, plan_.is_carried(nest_, stage.store.buffer));
    keep_row_value(stage, variable, condition);
}

void Elements::keep_row_value(const Stage& stage, const std::string& variable, std::string_view condition) {
    const auto buffer = stage.store.buffer;
    row_variables_[buffer] = variable;
    if (is_atomic(nest_)) {
        if (lanes_.width > 1) arithmetic_.need("cuda/atomics.h");
        return body_.line("{}(&{}, {});", lanes_.width > 1 ? "add_atomically" : "atomicAdd",
                          place(stage.store), variable);
    }
    if (stage.kind == StageKind::Plain) hold(buffer, in_lane(variable));
    if (stage.kind != StageKind::Plain || plan_.escapes(nest_, buffer))
        store(stage.store, variable, condition);
}

}  // namespace evokernel::compiler::cuda
