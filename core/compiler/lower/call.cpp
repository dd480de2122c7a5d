#include "core/compiler/lower/call.h"

namespace evokernel::compiler {

Extents Scope::shape_of(const TensorSpec& tensor) const {
    Extents shape(tensor.shape.begin(), tensor.shape.end());
    for (std::size_t axis = 0; axis < tensor.formulas.size(); ++axis)
        shape[axis] = Size::parse(tensor.formulas[axis], symbols);
    return shape;
}

bool Call::wants(std::size_t result) const {
    return result < node_.results.size() && scope_.wanted.contains(node_.results[result].name);
}

bool Call::has(const std::string& name) const {
    const auto found = node_.operands.find(name);
    if (found == node_.operands.end()) return false;
    return !found->second.tensors.empty() || !found->second.numbers.empty() || !found->second.word.empty();
}

std::vector<View> Call::tensors(const std::string& name) const {
    std::vector<View> views;
    for (const auto& value : node_.operands.at(name).tensors) views.push_back(scope_.values.at(value));
    return views;
}

std::vector<std::optional<View>> Call::optional_tensors(const std::string& name) const {
    std::vector<std::optional<View>> views;
    for (const auto& value : node_.operands.at(name).tensors)
        views.push_back(value.empty() ? std::nullopt : std::optional(scope_.values.at(value)));
    return views;
}

const std::vector<double>& Call::numbers(const std::string& name) const {
    const auto& operand = node_.operands.at(name);
    if (!operand.formulas.empty())
        throw Unsupported("the built-in generator needs `{}` of aten.{} to be fixed", name, op());
    return operand.numbers;
}

Shape Call::integers(const std::string& name) const {
    if (!has(name)) return {};
    const auto& values = numbers(name);
    return {values.begin(), values.end()};
}

Shape Call::for_each_axis(const std::string& name, std::size_t count, const Shape& otherwise) const {
    auto values = has(name) ? integers(name) : otherwise;
    values.resize(count, values.at(0));
    return values;
}

Extents Call::sizes(const std::string& name) const {
    const auto& formulas = node_.operands.at(name).formulas;
    return scope_.shape_of(
        {.shape = formulas.empty() ? integers(name) : Shape(formulas.size()), .formulas = formulas});
}

Expr Call::element(const std::string& name, const Extents& over) const {
    const auto& operand = node_.operands.at(name);
    if (!operand.tensors.empty()) return tensor(name).at(over);
    return operand.formulas.empty() ? Expr(number(name)) : number_of(sizes(name).front(), over);
}

Axes Call::axes(const std::string& name, std::size_t rank) const {
    if (rank == 0 || !has(name)) return axis_range(0, rank);
    Axes listed;
    for (const auto axis : integers(name))
        listed.push_back(static_cast<std::size_t>(axis) + (axis < 0 ? rank : 0));
    return listed;
}

}  // namespace evokernel::compiler
