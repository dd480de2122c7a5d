#include "core/compiler/lower/lower.h"

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

const Rules& all_rules() {
    static const Rules rules = [] {
        Rules all;
        for (const auto family :
             {convolution_rules, indexing_rules, norm_rules, pointwise_rules, pooling_rules, product_rules,
              reduction_rules, resampling_rules, view_rules}) {
            all.merge(family());
        }
        return all;
    }();
    return rules;
}

/// The nodes that the outputs depend on. A batch norm's running statistics, for one, are not among them.
std::vector<const Node*> live_nodes(const Graph& graph, std::set<std::string>& wanted) {
    wanted.insert(graph.outputs.begin(), graph.outputs.end());
    std::vector<const Node*> live;
    for (auto position = graph.nodes.size(); position-- > 0;) {
        const auto& node = graph.nodes[position];
        if (std::ranges::none_of(node.results,
                                 [&](const TensorSpec& result) { return wanted.contains(result.name); }))
            continue;
        live.push_back(&node);
        for (const auto& [name, operand] : node.operands)
            wanted.insert(operand.tensors.begin(), operand.tensors.end());
    }
    std::ranges::reverse(live);
    return live;
}

void refuse_unknown_operators(const std::vector<const Node*>& nodes) {
    std::vector<std::string> unknown;
    for (const auto* node : nodes) {
        const auto name = "aten." + node->op;
        if (!all_rules().contains(node->op) && std::ranges::count(unknown, name) == 0)
            unknown.push_back(name);
    }
    if (!unknown.empty()) throw Unsupported("the built-in generator cannot lower {}", join(unknown, ", "));
}

bool fits_float32(const TensorSpec& tensor) {
    // PyTorch wraps Python's numbers in 0-d tensors of the widest type.
    return tensor.dtype != DType::Float64 || tensor.shape.empty();
}

void lower_node(Program& program, const Node& node, Scope& scope) {
    if (!fits_float32(node.results.front()))
        throw Unsupported("the built-in generator cannot lower aten.{} in float64: it computes in float32",
                          node.op);
    Call call(program, node, scope);
    const auto results = all_rules().at(node.op)(call);
    for (std::size_t i = 0; i < node.results.size(); ++i) {
        if (!call.wants(i)) continue;
        if (i >= results.size() || results[i].shape != call.shape_of(i))
            throw Unsupported("the built-in generator cannot lower result {} of this aten.{}", i + 1,
                              node.op);
        scope.values[node.results[i].name] = results[i];
    }
}

void bind_output(Program& program, const View& value, Buffer output) {
    auto& holder = program.buffers[value.buffer];
    if (holder.storage == Storage::Temporary && holder.elements == output.elements &&
        value.access(value.shape) == View::dense(value.buffer, value.shape).access(value.shape)) {
        holder = std::move(output);
        return;
    }
    program.buffers.push_back(std::move(output));
    Builder(program).store(View::dense(program.buffers.size() - 1, value.shape), value.each());
}

/// Rules may prepare what nothing then reads.
void drop_unread_steps(Program& program) {
    std::set<BufferId> read;
    for (auto position = std::ssize(program.steps); position-- > 0;) {
        const auto step = program.steps.begin() + position;
        if (program.buffers[step->store.buffer].storage == Storage::Temporary &&
            !read.contains(step->store.buffer)) {
            program.steps.erase(step);
        } else {
            for (const auto& access : step->accesses()) read.insert(access.buffer);
        }
    }
}

}  // namespace

Program lower(const Problem& problem, const Style& style) {
    if (!problem.graph) throw Unsupported("PyTorch cannot export it ({})", problem.export_failure);
    const auto& graph = *problem.graph;
    Scope scope{style};
    const auto nodes = live_nodes(graph, scope.wanted);
    refuse_unknown_operators(nodes);

    Program program;
    for (const auto& [name, values] : problem.varying) {
        const auto identifier = identifier_from(name);
        program.sizes.push_back(
            scope.symbols[identifier] = {"size_" + identifier, values.front(), values.back()});
    }
    const auto input_names = identifiers_of(problem.inputs);
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
        const auto shape = scope.shape_of(problem.inputs[i]);
        scope.values[graph.inputs.at(i)] = View::dense(program.buffers.size(), shape);
        program.buffers.push_back(
            {"in_" + input_names[i], problem.inputs[i].dtype, element_count(shape), Storage::Input, i});
    }
    for (const auto* node : nodes) lower_node(program, *node, scope);
    const auto output_names = identifiers_of(problem.outputs);
    for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
        const auto& output = problem.outputs[i];
        if (!fits_float32(output)) throw Unsupported("the built-in generator cannot give results in float64");
        const auto& value = scope.values.at(graph.outputs.at(i));
        bind_output(program, value,
                    {"out_" + output_names[i], output.dtype, element_count(value.shape), Storage::Output, i});
    }
    drop_unread_steps(program);
    return program;
}

}  // namespace evokernel::compiler
