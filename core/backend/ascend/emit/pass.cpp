#include "core/backend/ascend/emit/pass.h"

#include <algorithm>

namespace evokernel::compiler {
namespace {

/// `a * (1 / b)` as `a / b`, which is one call fewer.
Expr without_reciprocals(const Expr& value) {
    std::vector<Expr> terms;
    const auto program = linearise(value);
    const auto is_lone_reciprocal = [&](std::size_t position) {
        const auto uses = [&](const Instruction& user) {
            return std::ranges::count(user.operands, position) > 0;
        };
        return terms[position].op() == Op::Divide && terms[position].operands()[0].is(1) &&
               std::ranges::count_if(program, uses) == 1;
    };
    for (const auto& [op, positions, constant, access, type] : program) {
        std::vector<Expr> x;
        x.reserve(positions.size());
        for (const auto position : positions) x.push_back(terms[position]);
        if (op == Op::Constant)
            terms.emplace_back(constant, type);
        else if (op == Op::Load)
            terms.emplace_back(access);
        else if (op == Op::Multiply && x[0].op() != Op::Divide && is_lone_reciprocal(positions[1]))
            terms.push_back(x[0] / x[1].operands()[1]);
        else
            terms.push_back(Expr::apply(op, x));
    }
    return terms.back();
}

void list_operations(Pass& pass) {
    auto& nodes = pass.nodes;
    const auto add = [&](Pass::Kind kind, const Instruction& instruction, const Step& step) {
        const auto known = std::ranges::find_if(nodes, [&](const Pass::Node& node) {
            return kind == Pass::Kind::Compute && node.kind == kind && node.instruction == instruction;
        });
        if (known != nodes.end()) return static_cast<std::size_t>(known - nodes.begin());
        for (const auto operand : instruction.operands) nodes[operand].last_use = nodes.size();
        nodes.push_back({kind, instruction, &step});
        return nodes.size() - 1;
    };
    std::map<BufferId, std::size_t> results;
    for (const auto& step : pass.steps) {
        std::vector<std::size_t> positions;
        for (auto instruction : linearise(without_reciprocals(step.value))) {
            for (auto& operand : instruction.operands) operand = positions[operand];
            const auto written =
                instruction.op == Op::Load ? results.find(instruction.access.buffer) : results.end();
            positions.push_back(written != results.end() ? written->second
                                                         : add(Pass::Kind::Compute, instruction, step));
        }
        auto result = positions.back();
        if (!step.is_map()) result = add(Pass::Kind::Accumulate, {.operands = {result}}, step);
        if (!pass.loops || !step.reduces()) add(Pass::Kind::Finish, {.operands = {result}}, step);
        results[step.store.buffer] = result;
    }
}

}  // namespace

std::vector<Pass> passes_of(const Layout& layout) {
    std::vector<Pass> passes;
    for (const auto& step : layout.nest.steps) {
        const bool loops = !layout.keeps_rows && layout.nest.has_own_axes(step);
        if (passes.empty() || loops || passes.back().loops)
            passes.push_back({{&step, 1}, {}, loops});
        else
            passes.back().steps = {passes.back().steps.data(), &step + 1};
    }
    for (auto& pass : passes) list_operations(pass);
    return passes;
}

}  // namespace evokernel::compiler
