#include "core/compiler/lower/lower.h"

#include "core/compiler/lower/call.h"
#include "core/compiler/lower/simplify_graph.h"

namespace evokernel::compiler {
namespace {

const Rules& all_rules() {
    static const Rules rules = [] {
        Rules all;
        for (const auto family : {arithmetic_rules, convolution_rules, function_rules, indexing_rules,
                                  logic_rules, making_rules, norm_rules, ordering_rules, pooling_rules,
                                  product_rules, reduction_rules, resampling_rules, view_rules}) {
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

/// Makes `op` the operator in hand, under a short name: "native_layer_norm" is "layer_norm", then
/// "layer_norm2".
void start_operator(Program& program, const std::string& op, std::map<std::string, int>& counts) {
    std::string_view name = op;
    name = name.substr(name.find_first_not_of('_'));
    if (name.starts_with("native_")) name.remove_prefix(7);
    name = name.substr(0, std::min({name.find("_legit"), name.find("_with_indices"), name.find("__")}));
    if (name.ends_with("_attention")) name = "attention";
    const int count = ++counts[std::string(name)];
    program.name_ending = count == 1 ? "" : std::to_string(count);
    program.current_operator = program.operators.size();
    program.operators.push_back({std::string(name) + program.name_ending, op});
}

void lower_node(Program& program, const Node& node, Scope& scope) {
    Call call(program, node, scope);
    auto results = all_rules().at(node.op)(call);
    for (std::size_t i = 0; i < node.results.size(); ++i) {
        if (!call.wants(i)) continue;
        if (i >= results.size() || results[i].shape != call.shape_of(i))
            throw Unsupported("the built-in generator cannot lower result {} of this aten.{}", i + 1,
                              node.op);
        const auto& spec = node.results[i];
        auto& view = results[i];
        const bool stays_float = view.type == DType::Float32 && !is_floating(spec.dtype) &&
                                 scope.rounding.is_read_as_float(spec.name) &&
                                 (node.op == "_int_mm" || is_reshape(node));
        if (view.type != arithmetic_of(spec.dtype) && !stays_float)
            view = call.map(node.op, view.shape, view.each().as(arithmetic_of(spec.dtype)));
        if (scope.rounding.must_round(spec.name)) {
            const auto op = spec.dtype == DType::Float16 ? Op::RoundToFloat16 : Op::RoundToBFloat16;
            view = call.map("rounded", view.shape, Expr::apply(op, {view.each()}));
        }
        if (auto& buffer = program.buffers[view.buffer];
            buffer.storage == Storage::Temporary && !buffer.value)
            buffer.value = {spec.name, view.offset, view.shape, view.strides};
        scope.values.define(spec.name, view);
    }
}

/// The buffer of the input that has the name of a changed buffer.
BufferId input_under(const Problem& problem, const TensorSpec& changed) {
    const auto input = std::ranges::find_if(problem.inputs, [&](const TensorSpec& each) {
        return each.role == TensorRole::Weight && each.name == changed.name;
    });
    return kCounting + 1 + static_cast<BufferId>(input - problem.inputs.begin());
}

void lower_graph(Program& program, const Problem& problem, const std::vector<const Node*>& nodes,
                 Scope& scope) {
    const auto& graph = *problem.graph;
    for (const auto& [name, values, weights] : problem.varying) {
        const auto identifier = identifier_from(name);
        program.sizes.push_back(
            scope.symbols[identifier] = {"size_" + identifier, values.front(), values.back()});
    }
    const auto buffers_of = [&](const std::vector<TensorSpec>& tensors, Storage storage) {
        std::vector<Buffer> buffers;
        for (const auto& name : identifiers_of(tensors)) {
            const auto& tensor = tensors[buffers.size()];
            buffers.push_back({(storage == Storage::Input ? "in_" : "out_") + name, tensor.dtype,
                               element_count(scope.shape_of(tensor)), storage, buffers.size()});
        }
        return buffers;
    };
    std::ranges::move(buffers_of(problem.inputs, Storage::Input), std::back_inserter(program.buffers));
    for (std::size_t i = 0; i < problem.inputs.size(); ++i)
        program.buffers[kCounting + 1 + i].is_weight =
            problem.eval && problem.inputs[i].role == TensorRole::Weight;
    auto outputs = buffers_of(problem.outputs, Storage::Output);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (problem.outputs[i].role != TensorRole::ChangedBuffer) continue;
        outputs[i].overwrites = input_under(problem, problem.outputs[i]);
        program.buffers[*outputs[i].overwrites].is_weight = false;
        scope.values.add_changed_buffer(outputs[i]);
    }

    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
        const auto& input = problem.inputs[i];
        scope.values.define(graph.inputs.at(i), View::dense(kCounting + 1 + i, arithmetic_of(input.dtype),
                                                            scope.shape_of(input)));
    }
    std::map<std::string, int> counts;
    std::map<std::string, std::size_t> makers;
    for (const auto* node : nodes) {
        start_operator(program, node->op, counts);
        program.operators.back().line = node->line;
        for (const auto& result : node->results) makers[result.name] = program.current_operator;
        lower_node(program, *node, scope);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (const auto maker = makers.find(graph.outputs.at(i)); maker != makers.end())
            program.current_operator = maker->second;
        else
            start_operator(program, "clone", counts);
        if (outputs[i].overwrites) {
            scope.values.give_changed(graph.outputs.at(i), *outputs[i].overwrites);
        } else {
            scope.values.give(graph.outputs.at(i), outputs[i]);
        }
    }
}

}  // namespace

Program lower(const Problem& problem, const Traits& traits, Requests& requests) {
    if (!problem.graph) throw Unsupported("PyTorch cannot export it ({})", problem.export_failure);
    std::set<std::string> wanted;
    const auto graph = simplified_graph(problem);
    const auto nodes = live_nodes(graph, wanted);
    refuse_unknown_operators(nodes);
    const Rounding rounding(problem, nodes);
    for (std::set<std::string> copied;;) {
        Program program;
        Scope scope{traits, requests, wanted, rounding, {program, copied}};
        lower_graph(program, problem, nodes, scope);
        if (std::exchange(copied, scope.values.to_copy()) != scope.values.to_copy()) continue;
        program.drop_unread_stages();  // rules may prepare what nothing then reads
        return program;
    }
}

}  // namespace evokernel::compiler
