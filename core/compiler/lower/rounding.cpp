#include "core/compiler/lower/rounding.h"

#include <ranges>

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

bool only_moves(const Node& node) {
    static const std::array kFamilies{view_rules(), indexing_rules()};
    return std::ranges::any_of(kFamilies, [&](const Rules& rules) { return rules.contains(node.op); });
}

/// Whether a kernel gives PyTorch's very bits, given the same operands.
bool is_repeatable(const Node& node) {
    static const std::array kFamilies{arithmetic_rules(), logic_rules(), making_rules()};
    return std::ranges::any_of(kFamilies, [&](const Rules& rules) { return rules.contains(node.op); });
}

std::vector<std::string> tensors_of(const Node& node) {
    std::vector<std::string> names;
    for (const auto& [name, operand] : node.operands)
        std::ranges::copy(operand.tensors, std::back_inserter(names));
    return names;
}

}  // namespace

Rounding::Rounding(const Problem& problem, const std::vector<const Node*>& nodes) {
    std::set<DType> given;
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
        dtypes_[problem.graph->inputs.at(i)] = problem.inputs[i].dtype;
        given.insert(problem.inputs[i].dtype);
    }
    for (const auto* node : nodes) {
        for (const auto& result : node->results) dtypes_[result.name] = result.dtype;
    }
    read_whole_.insert(problem.graph->outputs.begin(), problem.graph->outputs.end());
    for (const auto* node : std::views::reverse(nodes)) {
        static const std::set<std::string_view> kPromoting{"_to_copy", "add", "sub", "mul", "div"};
        const auto& result = node->results.front();
        if (is_reshape(*node) ? !is_read_as_float(result.name)
                              : !kPromoting.contains(node->op) || result.dtype != DType::Float32)
            std::ranges::copy(tensors_of(*node), std::inserter(read_whole_, read_whole_.end()));
        if (jumps(*node) ||
            ((is_repeatable(*node) || only_moves(*node)) && feeds_jump(node->results.front().name)))
            std::ranges::copy(tensors_of(*node), std::inserter(before_jumps_, before_jumps_.end()));
    }
    for (const auto* node : nodes) {
        const auto& result = node->results.front();
        const bool has_finer_operand =
            std::ranges::any_of(tensors_of(*node), [&](const std::string& name) { return is_finer(name); });
        if (only_moves(*node)) {
            for (const auto& each : node->results) {
                if (has_finer_operand) finer_.insert(each.name);
            }
        } else if (has_sixteen_bit_floats(result.dtype)) {
            // Rounding only part of a chain would give neither PyTorch's value nor the exact one.
            const bool shows = feeds_jump(result.name) && is_repeatable(*node) && !has_finer_operand;
            (shows || is_written_cast(*node) || !given.contains(result.dtype) ? rounded_ : finer_)
                .insert(result.name);
        }
    }
}

/// PyTorch's own decompositions cast too, to compute in float32.
bool Rounding::is_written_cast(const Node& node) const {
    if ((node.op != "_to_copy" && node.op != "copy") || node.operands.contains("is_implied")) return false;
    return dtype_of(node.operands.at(node.op == "copy" ? "src" : "self").tensors.at(0)) !=
           node.results.front().dtype;
}

bool Rounding::jumps(const Node& node) const {
    static const std::set<std::string_view> kJumps{
        "floor", "ceil", "trunc", "round", "remainder", "fmod",   "sign", "lt",  "le",   "gt",
        "ge",    "eq",   "ne",    "isinf", "argmax",    "argmin", "max",  "min", "topk", "sort"};
    const auto mode = node.operands.find("rounding_mode");
    return kJumps.contains(node.op) || is_written_cast(node) ||
           (mode != node.operands.end() && !mode->second.word.empty());
}

}  // namespace evokernel::compiler
