#include "core/compiler/lower/pointwise.h"

namespace evokernel::compiler {
namespace {

using OfTwo = Expr (*)(const Expr&, const Expr&);

Expr logical_not(const Expr& x) { return where(x, 0.0, 1.0); }
Expr logical_and(const Expr& a, const Expr& b) { return where(a, truth(b), 0.0); }
Expr logical_or(const Expr& a, const Expr& b) { return where(a, 1.0, truth(b)); }
Expr logical_xor(const Expr& a, const Expr& b) { return where(a, logical_not(b), truth(b)); }

Rule comparison(OfTwo relation) {
    return element_rule([relation](const Call& call) { return std::apply(relation, call.compared()); });
}

Rule logical(OfTwo function) {
    return element_rule([function](const Call& call) {
        return function(call.own_element("self"), call.own_element("other"));
    });
}

Rule bitwise(Op op, OfTwo on_truth) {
    return element_rule([=](const Call& call) {
        const auto a = call.element("self");
        const auto b = call.element("other");
        return call.dtype() == DType::Bool ? on_truth(a, b) : Expr::apply(op, {a, b});
    });
}

Rule shift(Op op) {
    return element_rule([op](const Call& call) {
        if (is_floating(call.type())) throw Unsupported("the built-in generator can shift only integers");
        return Expr::apply(op, {call.element("self"), call.element("other")});
    });
}

}  // namespace

Rules logic_rules() {
    using X = const Expr&;
    using C = const Call&;
    return {
        {"lt", comparison(less)},
        {"le", comparison(less_equal)},
        {"gt", comparison([](X a, X b) { return less(b, a); })},
        {"ge", comparison([](X a, X b) { return less_equal(b, a); })},
        {"eq", comparison(equal)},
        {"ne", comparison([](X a, X b) { return logical_not(equal(a, b)); })},
        {"isnan",
         element_rule([](C c) { return logical_not(equal(c.own_element("self"), c.own_element("self"))); })},
        {"isinf", element_rule([](C c) {
             const auto x = c.own_element("self");
             return is_floating(x.type()) ? equal(absolute(x), kInfinity) : 0.0;
         })},
        {"where", element_rule([](C c) {
             return where(c.own_element("condition"), c.element("self"), c.element("other"));
         })},
        {"logical_not", element_rule([](C c) { return logical_not(c.own_element("self")); })},
        {"logical_and", logical(logical_and)},
        {"logical_or", logical(logical_or)},
        {"logical_xor", logical(logical_xor)},
        {"bitwise_not", element_rule([](C c) {
             return c.dtype() == DType::Bool ? logical_not(c.element("self")) : -1.0 - c.element("self");
         })},
        {"bitwise_and", bitwise(Op::And, logical_and)},
        {"bitwise_or", bitwise(Op::Or, logical_or)},
        {"bitwise_xor", bitwise(Op::Xor, logical_xor)},
        {"bitwise_left_shift", shift(Op::ShiftLeft)},
        {"bitwise_right_shift", shift(Op::ShiftRight)},
        {"__lshift__", shift(Op::ShiftLeft)},
        {"__rshift__", shift(Op::ShiftRight)},
    };
}

}  // namespace evokernel::compiler
