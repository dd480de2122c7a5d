#include "core/compiler/lower/call.h"

#include "core/base/mapped.h"

namespace evokernel::compiler {
namespace {

/// A double has lost the last digits of a large whole number.
Number number_in(const Operand& operand, std::size_t position, DType type) {
    if (is_floating(type) || operand.integers.empty()) return operand.numbers.at(position);
    return operand.integers.at(position);
}

}  // namespace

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
    return mapped(node_.operands.at(name).tensors,
                  [&](const auto& value) { return scope_.values.read(value); });
}

std::vector<std::optional<View>> Call::optional_tensors(const std::string& name) const {
    return mapped(node_.operands.at(name).tensors, [&](const auto& value) {
        return value.empty() ? std::nullopt : std::optional(scope_.values.read(value));
    });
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
    const auto& exact = node_.operands.at(name).integers;
    return exact.empty() ? Shape(values.begin(), values.end()) : exact;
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

Expr Call::element_in(DType type, const std::string& name, const Extents& over) const {
    const auto& operand = node_.operands.at(name);
    if (!operand.tensors.empty()) return tensor(name).at(over).as(type);
    if (!operand.formulas.empty()) return number_of(sizes(name).front(), over, type);
    return {number_in(operand, 0, type), type};
}

Expr Call::element(const std::string& name, const Extents& over) const {
    const auto value = element_in(type(), name, over);
    return dtype() == DType::Bool && value.op() == Op::Constant ? truth(value) : value;
}

std::vector<Expr> Call::constants(const std::string& name) const {
    return mapped(axis_range(0, numbers(name).size()),
                  [&](std::size_t i) { return Expr(number_in(node_.operands.at(name), i, type()), type()); });
}

Expr Call::own_element(const std::string& name) const {
    return element_in(node_.operands.at(name).tensors.empty() ? DType::Float64 : tensor(name).type, name,
                      shape_);
}

std::pair<Expr, Expr> Call::compared() const {
    // A tensor with axes outranks one with none, which outranks a number, unless their kinds differ.
    const auto ranked = [&](const std::string& name) {
        const auto& operand = node_.operands.at(name);
        if (operand.tensors.empty())
            return std::pair(0, operand.integers.empty() ? DType::Float32 : DType::Int64);
        return std::pair(tensor(name).rank() == 0 ? 1 : 2, scope_.rounding.dtype_of(name_of(name)));
    };
    const auto kind = [](DType type) { return is_floating(type) ? 2 : type == DType::Bool ? 0 : 1; };
    const auto [low, high] = std::minmax({ranked("self"), ranked("other")});
    const auto common = low.first == high.first || kind(low.second) > kind(high.second)
                            ? promoted(low.second, high.second)
                            : high.second;
    const auto other = element_in(arithmetic_of(common), "other", shape_);
    const bool rounds = other.op() == Op::Constant && !scope_.rounding.is_finer(name_of("self"));
    return {element_in(arithmetic_of(common), "self", shape_),
            rounds ? Expr(cast_to(common, other.constant()), other.type()) : other};
}

View Call::self_to_update() {
    if (auto own = scope_.values.for_update(name_of("self"))) return *own;
    return map(op(), shape_, element("self"));
}

Axes Call::axes(const std::string& name, std::size_t rank) const {
    if (rank == 0 || !has(name)) return axis_range(0, rank);
    return mapped(integers(name),
                  [&](std::int64_t axis) { return static_cast<std::size_t>(axis) + (axis < 0 ? rank : 0); });
}

}  // namespace evokernel::compiler
