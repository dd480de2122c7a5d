#include "core/compiler/emit/ascend/pass.h"

#include <algorithm>

namespace evokernel::compiler {
namespace {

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
        for (auto instruction : linearise(step.value)) {
            for (auto& operand : instruction.operands) operand = positions[operand];
            const auto written = instruction.op == Op::Load ? results.find(instruction.access.buffer) : results.end();
            positions.push_back(written != results.end() ? written->second : add(Pass::Kind::Compute, instruction, step));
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
