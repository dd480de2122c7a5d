#include "core/compiler/ir/expression.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

namespace evokernel::compiler {
namespace {

bool is_constant(const Expr& x) { return x.op() == Op::Constant; }

/// Gives `operands` one type, unless none has any.
void unify(std::span<Expr> operands) {
    std::optional<DType> type;
    for (const auto& operand : operands) {
        if (operand.has_type()) type = promoted(type.value_or(operand.type()), operand.type());
    }
    for (auto& operand : operands) operand = type ? operand.as(*type) : operand;
}

template <class T>
std::optional<T> computed(Op op, T a, T b) {
    switch (op) {
        case Op::Add: return a + b;
        case Op::Subtract: return a - b;
        case Op::Multiply: return a * b;
        default: return op == Op::Divide && std::is_floating_point_v<T> ? std::optional(a / b) : std::nullopt;
    }
}

std::optional<Expr> folded(Op op, const std::vector<Expr>& x) {
    if (!is_constant(x[0])) return std::nullopt;
    const auto a = x[0].constant();
    if (op == Op::RoundToFloat16 || op == Op::RoundToBFloat16)
        return Expr(cast_to(op == Op::RoundToFloat16 ? DType::Float16 : DType::BFloat16, a), DType::Float32);
    if (op == Op::Absolute || op == Op::Floor)
        return Expr(op == Op::Floor ? std::floor(a) : std::abs(a), x[0].type());
    if (x.size() < 2 || !is_constant(x[1])) return std::nullopt;
    const auto b = x[1].constant();
    switch (op) {
        case Op::Maximum: return x[std::isnan(b) || a < b ? 1 : 0];
        case Op::Minimum: return x[std::isnan(b) || b < a ? 1 : 0];
        case Op::IfLess: return x[a < b ? 2 : 3];
        case Op::IfLessEqual: return x[a <= b ? 2 : 3];
        case Op::IfEqual: return x[a == b ? 2 : 3];
        default: break;
    }
    if (!is_floating(x[0].type())) {
        const auto bits = [](Number n) { return static_cast<std::uint64_t>(static_cast<std::int64_t>(n)); };
        const auto result = computed(op, bits(a), bits(b));
        return result ? std::optional(Expr(*result, x[0].type())) : std::nullopt;
    }
    const auto result = computed(op, static_cast<double>(a), static_cast<double>(b));
    if (!result) return std::nullopt;
    return x[0].has_type() ? Expr(*result, x[0].type()) : Expr(*result);
}

bool is_whole(const Expr& x) {
    if (x.op() == Op::Constant) return x.constant() == std::floor(x.constant());
    const bool is_clamped = (x.op() == Op::Maximum || x.op() == Op::Minimum) && is_constant(x.operands()[1]);
    return !is_floating(x.type()) || gives_whole_number(x.op()) ||
           (is_clamped && std::ranges::all_of(x.operands(), is_whole));
}

std::optional<Expr> simplified(Op op, const std::vector<Expr>& x) {
    if (auto constant = folded(op, x)) return constant;
    if (gives_whole_number(op) && is_whole(x[0])) return x[0];
    if ((op == Op::RoundToFloat16 || op == Op::RoundToBFloat16) && x[0].op() == op) return x[0];
    const bool commutes = op == Op::Add || op == Op::Multiply || op == Op::Maximum || op == Op::Minimum;
    if (commutes && x[0].op() == Op::Constant && x[1].op() != Op::Constant)
        return Expr::apply(op, {x[1], x[0]});
    if ((op == Op::Add || op == Op::Subtract) && x[1].is(0)) return x[0];
    if ((op == Op::Multiply || op == Op::Divide) && x[1].is(1)) return x[0];
    // A choice on the truth of another choice is that choice.
    if (op == Op::IfEqual && x[1].is(0) && is_choice(x[0].op())) {
        const auto& inner = x[0].operands();
        if (inner[2].op() == Op::Constant && inner[3].op() == Op::Constant) {
            return Expr::apply(x[0].op(),
                               {inner[0], inner[1], x[inner[2].is(0) ? 2 : 3], x[inner[3].is(0) ? 2 : 3]});
        }
    }
    return std::nullopt;
}

}  // namespace

Expr::Expr(double constant) : Expr(Term{.constant = constant, .has_type = false}) {}
Expr::Expr(Number constant, DType type) : Expr(Term{.type = type, .constant = cast_to(type, constant)}) {}
Expr::Expr(Access load) : Expr(Term{.op = Op::Load, .type = load.type, .access = std::move(load)}) {}

Expr::Expr(Term term) {
    term.is_all_float32 =
        term.type == DType::Float32 && std::ranges::all_of(term.operands, &Expr::is_all_float32);
    auto& buffers = term.buffers;
    if (term.op == Op::Load) buffers.push_back(term.access.buffer);
    for (const auto& lookup : term.access.lookups) buffers.push_back(lookup.index.buffer);
    for (const auto& operand : term.operands)
        std::ranges::copy(operand.buffers(), std::back_inserter(buffers));
    std::ranges::sort(buffers);
    buffers.erase(std::ranges::unique(buffers).begin(), buffers.end());
    term_ = std::make_shared<const Term>(std::move(term));
}

bool Expr::reads(BufferId buffer) const { return std::ranges::binary_search(buffers(), buffer); }

Expr Expr::apply(Op op, std::vector<Expr> operands) {
    unify(std::span(operands).first(is_choice(op) ? 2 : operands.size()));
    if (is_choice(op)) unify(std::span(operands).last(2));
    if (auto simpler = simplified(op, operands)) return *simpler;
    return Expr(Term{.op = op, .type = operands.back().type(), .operands = std::move(operands)});
}

Expr Expr::as(DType type) const {
    if (has_type() && this->type() == type) return *this;
    if (is_constant(*this)) return {constant(), type};
    const auto& x = operands();
    if (is_choice(op()) && is_constant(x[2]) && is_constant(x[3]))
        return apply(op(), {x[0], x[1], x[2].as(this->type()).as(type), x[3].as(this->type()).as(type)});
    return Expr(Term{.op = Op::Convert, .type = type, .operands = {*this}});
}

Expr Expr::with(std::vector<Expr> operands) const {
    if (operands.empty()) return *this;
    return op() == Op::Convert ? operands.front().as(type()) : apply(op(), std::move(operands));
}

Expr replace_loads(const Expr& expression, const std::function<Expr(const Access&)>& replacement) {
    std::unordered_map<const void*, Expr> seen;
    return fold(expression, seen, [&](const Expr& term, std::vector<Expr> operands) {
        return term.op() == Op::Load ? replacement(term.access()).as(term.type())
                                     : term.with(std::move(operands));
    });
}

Expr change_loads(const Expr& expression, const std::function<void(Access&)>& change) {
    return replace_loads(expression, [&](Access load) {
        load.change_all(change);
        return Expr(std::move(load));
    });
}

std::vector<Instruction> linearise(const Expr& expression) {
    std::vector<Instruction> program;
    std::unordered_map<const void*, std::size_t> seen;
    fold(expression, seen, [&](const Expr& term, std::vector<std::size_t> operands) {
        Instruction instruction{term.op(), std::move(operands), cast_to(term.type(), term.constant()),
                                term.access(), term.type()};
        const auto position =
            static_cast<std::size_t>(std::ranges::find(program, instruction) - program.begin());
        if (position == program.size()) program.push_back(std::move(instruction));
        return position;
    });
    return program;
}

std::vector<Access> loads_of(const Expr& expression) {
    std::vector<Access> loads;
    std::unordered_set<const void*> seen;
    const auto visit = [&](const auto& self, const Expr& term) -> void {
        if (term.op() == Op::Load && std::ranges::count(loads, term.access()) == 0)
            loads.push_back(term.access());
        if (term.operands().empty() || !seen.insert(term.identity()).second) return;
        for (const auto& operand : term.operands()) self(self, operand);
    };
    visit(visit, expression);
    return loads;
}

std::optional<Linear> linear_in(const Expr& value, BufferId buffer) {
    if (!value.reads(buffer)) return Linear{0.0, value};
    if (value.op() == Op::Load)
        return value.access().is_plain() ? std::optional(Linear{1.0, 0.0}) : std::nullopt;
    if (value.op() < Op::Add || value.op() > Op::Divide) return std::nullopt;
    auto first = value.operands()[0];
    auto second = value.operands()[1];
    if (value.op() == Op::Multiply && second.reads(buffer)) std::swap(first, second);
    const auto a = linear_in(first, buffer);
    const auto b = linear_in(second, buffer);
    if (!a || !b) return std::nullopt;
    const auto both = [&](const Expr& scale, const Expr& rest) {
        return Linear{Expr::apply(value.op(), {a->scale, scale}), Expr::apply(value.op(), {a->rest, rest})};
    };
    if (value.op() == Op::Add || value.op() == Op::Subtract) return both(b->scale, b->rest);
    if (second.reads(buffer)) return std::nullopt;
    return a->rest.is(0) ? Linear{both(second, second).scale, 0.0} : both(second, second);
}

bool varies_along(const Expr& expression, std::size_t axis) {
    return std::ranges::any_of(loads_of(expression),
                               [&](const Access& load) { return load.varies_along(axis); });
}

}  // namespace evokernel::compiler
