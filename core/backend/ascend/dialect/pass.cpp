#include "core/backend/ascend/dialect/pass.h"

#include <algorithm>

namespace evokernel::compiler::ascend {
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
    const auto add = [&](Pass::Kind kind, const Instruction& instruction, const Stage& stage) {
        const auto known = std::ranges::find_if(nodes, [&](const Pass::Node& node) {
            return kind == Pass::Kind::Compute && node.kind == kind && node.instruction == instruction;
        });
        if (known != nodes.end()) return static_cast<std::size_t>(known - nodes.begin());
        for (const auto operand : instruction.operands) nodes[operand].last_use = nodes.size();
        nodes.push_back({kind, instruction, &stage});
        return nodes.size() - 1;
    };
    std::map<BufferId, std::size_t> results;
    for (const auto& stage : pass.stages) {
        std::vector<std::size_t> positions;
        for (auto instruction : linearise(without_reciprocals(stage.value))) {
            for (auto& operand : instruction.operands) operand = positions[operand];
            const auto written =
                instruction.op == Op::Load ? results.find(instruction.access.buffer) : results.end();
            positions.push_back(written != results.end() ? written->second
                                                         : add(Pass::Kind::Compute, instruction, stage));
        }
        auto result = positions.back();
        if (!stage.is_map()) result = add(Pass::Kind::Accumulate, {.operands = {result}}, stage);
        if (!pass.loops || !stage.reduces()) add(Pass::Kind::Finish, {.operands = {result}}, stage);
        results[stage.store.buffer] = result;
    }
}

}  // namespace

Pass pass_of(const Statement& work) {
    Pass pass{work.stages, {}, !work.how.is_whole};
    list_operations(pass);
    return pass;
}

}  // namespace evokernel::compiler::ascend
