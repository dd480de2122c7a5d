#include <cmath>

#include "core/compiler/lower/pointwise.h"

namespace evokernel::compiler {
namespace {

Expr remainder_towards_zero(const Expr& a, const Expr& b) { return Expr::apply(Op::Remainder, {a, b}); }

/// Whether rounding a quotient down differs from rounding it towards zero, which left `rest`.
Expr has_other_sign(const Expr& rest, const Expr& divisor) {
    return where(less(divisor, 0.0), less(0.0, rest), less(rest, 0.0));
}

Expr remainder_downwards(const Expr& a, const Expr& b) {
    const auto rest = remainder_towards_zero(a, b);
    return where(has_other_sign(rest, b), rest + b, rest);
}

/// A floating quotient is taken from the exact remainder, since `a / b` may round up to a whole number.
Expr divide_downwards(const Expr& a, const Expr& b) {
    const auto rest = remainder_towards_zero(a, b);
    const auto towards_zero = is_floating(a.type()) ? (a - rest) / b : a / b;
    auto quotient = where(has_other_sign(rest, b), towards_zero - 1.0, towards_zero);
    if (!is_floating(a.type())) return quotient;
    const auto below = round_down(quotient);
    return where(b, where(less(0.5, quotient - below), below + 1.0, below), a / b);
}

Expr divide(const Call& call) {
    const auto dividend = call.element("self");
    const auto divisor = call.element("other");
    if (call.has("rounding_mode"))
        return call.word("rounding_mode") == "floor" ? divide_downwards(dividend, divisor)
                                                     : truncated(dividend / divisor);
    const auto reciprocal = 1.0 / divisor;
    const bool has_reciprocal = reciprocal.op() == Op::Constant && call.type() == DType::Float32 &&
                                std::isnormal(static_cast<float>(reciprocal.constant())) &&
                                (!call.feeds_jump() || reciprocal.constant() * divisor.constant() == 1);
    return has_reciprocal ? dividend * reciprocal : dividend / divisor;
}

Expr add(const Call& call) {
    const auto sum = call.element("self") + call.element("other") * call.element("alpha");
    return call.dtype() == DType::Bool ? truth(sum) : sum;
}

Expr round_to_decimals(const Call& call) {
    auto x = call.element("self");
    if (!is_floating(x.type())) return x;
    const double decimals = call.has("decimals") ? call.number("decimals") : 0;
    const double scale = std::pow(10.0, std::abs(decimals));
    return decimals < 0 ? round_to_even(x / scale) * scale : round_to_even(x * scale) / scale;
}

Expr clamp(const Call& call, const std::string& low, const std::string& high) {
    auto x = call.element("self");
    if (call.has(low)) x = maximum(x, call.element(low));
    return call.has(high) ? minimum(x, call.element(high)) : x;
}

}  // namespace

Rules arithmetic_rules() {
    using X = const Expr&;
    using C = const Call&;
    return {
        {"add", element_rule(add)},
        {"sub",
         element_rule([](C c) { return c.element("self") - c.element("other") * c.element("alpha"); })},
        {"mul", binary([](X a, X b) { return a * b; })},
        {"div", element_rule(divide)},
        {"remainder", binary(remainder_downwards)},
        {"fmod", binary(remainder_towards_zero)},
        {"pow", element_rule(power)},
        {"maximum", binary(maximum)},
        {"minimum", binary(minimum)},
        {"clamp", element_rule([](C c) { return clamp(c, "min", "max"); })},
        {"hardtanh", element_rule([](C c) { return clamp(c, "min_val", "max_val"); })},
        {"relu", unary([](X x) { return maximum(x, 0.0); })},
        {"neg", unary([](X x) { return -x; })},
        {"abs", unary(absolute)},
        {"sign", unary([](X x) { return less(0.0, x) - less(x, 0.0); })},
        {"floor", unary(round_down)},
        {"ceil", unary([](X x) { return is_floating(x.type()) ? -round_down(-x) : x; })},
        {"trunc", unary(truncated)},
        {"round", element_rule(round_to_decimals)},
        {"reciprocal", unary([](X x) { return 1.0 / x; })},
        {"sqrt", unary(square_root)},
        {"rsqrt", unary([](X x) { return 1.0 / square_root(x); })},
    };
}

}  // namespace evokernel::compiler
