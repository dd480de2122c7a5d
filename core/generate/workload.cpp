#include "core/generate/workload.h"

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/domain/stamp.h"

namespace evokernel {
namespace {

template <class Number>
std::string numbers_text(const std::vector<Number>& numbers) {
    return join(mapped(numbers, [](Number number) { return fmt::to_string(number); }), ",");
}

/// A graph in two texts: its operators and their wiring, and all its numbers.
struct GraphText {
    std::string form;
    std::string numbers;
    std::map<std::string, std::size_t> places;

    void refer_to(const std::vector<std::string>& values) {
        for (const auto& name : values)
            form += fmt::format("%{}", places.emplace(name, places.size()).first->second);
    }

    void add(const TensorSpec& tensor) {
        form += fmt::format("[{}]", tensor.shape.size());
        numbers += fmt::format("{} {} {};", name_of(tensor.dtype), numbers_text(tensor.shape),
                               join(tensor.formulas, ","));
    }

    void add(const Node& node) {
        form += "\n" + node.op;
        for (const auto& [name, operand] : node.operands) {
            form += " " + name;
            refer_to(operand.tensors);
            numbers += fmt::format("{} {} {};", operand.word, numbers_text(operand.numbers),
                                   numbers_text(operand.integers));
        }
        for (const auto& result : node.results) refer_to({result.name});
    }
};

}  // namespace

Workload workload_of(const Problem& problem) {
    GraphText text;
    for (const auto* tensors : {&problem.inputs, &problem.outputs}) {
        for (const auto& tensor : *tensors) text.add(tensor);
    }
    if (const auto& graph = problem.graph) {
        text.refer_to(graph->inputs);
        for (const auto& node : graph->nodes) text.add(node);
        text.refer_to(graph->outputs);
    } else {
        text.form += problem.task.name;
    }
    for (const auto& size : problem.varying)
        text.numbers += fmt::format("{};{}", numbers_text(size.values), numbers_text(size.weights));
    return {.form = content_hash({text.form}),
            .exact = content_hash({text.form, text.numbers, problem.eval ? "eval" : ""}),
            .device = hardware_for(problem).name,
            .bytes = problem.bytes(),
            .sizes = sizes_in_words(problem)};
}

}  // namespace evokernel
