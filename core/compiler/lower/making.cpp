#include "core/compiler/lower/pointwise.h"

// Tensors that are made from numbers, or from a tensor of another type.
namespace evokernel::compiler {
namespace {

Rule cast(const std::string& operand) {
    return element_rule([operand](const Call& call) {
        return call.dtype() == DType::Bool ? truth(call.own_element(operand)) : call.element(operand);
    });
}

/// A small tensor that the task writes out.
Expr tensor_literal(const Call& call) {
    if (!call.has("values")) throw Unsupported("the built-in generator cannot lower a long tensor literal");
    const auto position = View::counting(call.shape()).each();
    Expr value = 0.0;
    double place = 0;
    for (const auto& number : call.constants("values"))
        value = where(equal(position, place++), number, value);
    return value;
}

Expr range(const Call& call) {
    const auto position = position_along(0, call.shape()).as(call.type());
    const auto steps = position * (call.has("step") ? call.element("step") : 1.0);
    return call.has("start") ? steps + call.element("start") : steps;
}

}  // namespace

Rules making_rules() {
    Rules rules{
        {"_to_copy", cast("self")},      {"copy", cast("src")},
        {"arange", element_rule(range)}, {"tensor_literal", element_rule(tensor_literal)},
        {"fill", cast("value")},         {"scalar_tensor", cast("s")},
        {"full", cast("fill_value")},    {"full_like", cast("fill_value")},
    };
    for (const auto* unwritten : {"empty", "empty_strided", "empty_permuted"})
        rules[unwritten] = element_rule([](const Call&) { return 0.0; });
    return rules;
}

}  // namespace evokernel::compiler
