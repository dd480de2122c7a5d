#include "core/compiler/ir/expression.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

namespace evokernel::compiler {
namespace {

std::optional<Expr> folded(Op op, const std::vector<Expr>& x) {
    if (x.size() < 2 || x[0].op() != Op::Constant || x[1].op() != Op::Constant) return std::nullopt;
    const double a = x[0].constant();
    const double b = x[1].constant();
    switch (op) {
        case Op::Add: return a + b;
        case Op::Subtract: return a - b;
        case Op::Multiply: return a * b;
        case Op::Divide: return a / b;
        case Op::Maximum: return std::isnan(b) ? b : std::max(a, b);
        case Op::Minimum: return std::isnan(b) ? b : std::min(a, b);
        case Op::IfLess: return x[a < b ? 2 : 3];
        case Op::IfLessEqual: return x[a <= b ? 2 : 3];
        case Op::IfEqual: return x[a == b ? 2 : 3];
        default: return std::nullopt;
    }
}

std::optional<Expr> simplified(Op op, const std::vector<Expr>& x) {
    if (auto constant = folded(op, x)) return constant;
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

/// Computes `visit(term, results of its operands)` once for each term, however often it is shared.
template <class Result, class Visit>
Result fold(const Expr& term, std::unordered_map<const void*, Result>& seen, const Visit& visit) {
    if (const auto found = seen.find(term.identity()); found != seen.end()) return found->second;
    std::vector<Result> operands;
    for (const auto& operand : term.operands()) operands.push_back(fold(operand, seen, visit));
    return seen.emplace(term.identity(), visit(term, std::move(operands))).first->second;
}

}  // namespace

Expr::Expr(double constant) : Expr(Term{.constant = static_cast<float>(constant)}) {}
Expr::Expr(Access load) : Expr(Term{.op = Op::Load, .access = std::move(load)}) {}

Expr::Expr(Term term) {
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
    if (auto simpler = simplified(op, operands)) return *simpler;
    return Expr(Term{.op = op, .operands = std::move(operands)});
}

Expr replace_loads(const Expr& expression, const std::function<Expr(const Access&)>& replacement) {
    std::unordered_map<const void*, Expr> seen;
    return fold(expression, seen, [&](const Expr& term, std::vector<Expr> operands) {
        if (term.op() == Op::Load) return replacement(term.access());
        return term.op() == Op::Constant ? term : Expr::apply(term.op(), std::move(operands));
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
        Instruction instruction{term.op(), std::move(operands), term.constant(), term.access()};
        const auto position =
            static_cast<std::size_t>(std::ranges::find(program, instruction) - program.begin());
        if (position == program.size()) program.push_back(std::move(instruction));
        return position;
    });
    return program;
}

std::vector<Access> loads_of(const Expr& expression) {
    std::vector<Access> loads;
    for (auto& instruction : linearise(expression)) {
        if (instruction.op == Op::Load) loads.push_back(std::move(instruction.access));
    }
    return loads;
}

}  // namespace evokernel::compiler
