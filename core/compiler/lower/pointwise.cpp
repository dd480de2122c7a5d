#include <cmath>
#include <limits>
#include <numbers>

#include "core/compiler/lower/call.h"

namespace evokernel::compiler {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Expr hyperbolic_tangent(const Expr& x) { return Expr::apply(Op::Tanh, {x}); }
Expr error_function(const Expr& x) { return Expr::apply(Op::Erf, {x}); }
Expr sine(const Expr& x) { return Expr::apply(Op::Sine, {x}); }
Expr cosine(const Expr& x) { return Expr::apply(Op::Cosine, {x}); }
Expr logical_not(const Expr& x) { return where(x, 0.0, 1.0); }
Expr truth(const Expr& x) { return where(x, 1.0, 0.0); }
Expr round_up_to_whole(const Expr& x) { return -round_down(-x); }
Expr truncate(const Expr& x) { return where(less(x, 0.0), round_up_to_whole(x), round_down(x)); }
Expr is_odd(const Expr& whole) { return whole - round_down(whole * 0.5) * 2.0; }

// Both stay accurate near zero, where the plain forms cancel.
Expr exponential_minus_one(const Expr& x) {
    const auto series = x * (x * (x * (x * (1.0 / 24) + 1.0 / 6) + 0.5) + 1.0);
    return where(less(absolute(x), 0.1), series, exponential(x) - 1.0);
}
Expr logarithm_of_one_plus(const Expr& x) {
    return where(less(absolute(x), 0.02), x * (x * (x * (1.0 / 3) - 0.5) + 1.0), logarithm(x + 1.0));
}

Expr round_half_to_even(const Expr& x) {
    const auto below = round_down(x);
    return below + where(equal(x - below, 0.5), is_odd(below), less(0.5, x - below));
}

Expr whole_power(const Expr& base, std::int64_t exponent) {
    if (exponent < 0) return 1.0 / whole_power(base, -exponent);
    if (exponent == 0) return 1.0;
    const auto root = whole_power(base, exponent / 2);
    return exponent % 2 == 0 ? root * root : root * root * base;
}

Expr power(const Expr& base, const Expr& exponent) {
    if (exponent.op() == Op::Constant) {
        const float value = exponent.constant();
        if (value == std::floor(value) && std::abs(value) <= 64) return whole_power(base, std::lround(value));
        if (std::abs(value) == 0.5F) return value > 0 ? square_root(base) : 1.0 / square_root(base);
        if (value != std::floor(value)) return exponential(logarithm(base) * exponent);
    }
    const auto is_whole = equal(exponent, round_down(exponent));
    const auto magnitude = exponential(logarithm(where(is_whole, absolute(base), base)) * exponent);
    return where(exponent, where(less(base, 0.0) * is_odd(exponent), -magnitude, magnitude), 1.0);
}

/// The normal distribution's logit is nearly a cubic. With this minimax fit to it, x times the distribution
/// is within 7e-8 for every x. Fewer terms leave an error that a later norm can magnify too much.
Expr gelu_by_logit(const Expr& x) {
    const auto square = x * x;
    Expr slope = -3.61872825e-9;
    for (const double coefficient :
         {2.67293811e-7, -7.94622761e-6, 1.10555892e-4, 6.59094926e-5, -7.26678227e-2, -1.59576899})
        slope = slope * square + coefficient;
    return x / (exponential(slope * x) + 1.0);
}

Expr gelu(const Call& call) {
    const auto x = call.element("self");
    // (1 + tanh(y)) / 2 is the sigmoid of 2y, which does not cancel for negative y.
    const double slope = -2 * std::sqrt(2 / std::numbers::pi);
    if (call.word("approximate") == "tanh")
        return x / (exponential(x * (x * x * (slope * 0.044715) + slope)) + 1.0);
    if (call.style().dialect == Dialect::AscendC) return gelu_by_logit(x);
    return x * 0.5 * (error_function(x * (std::numbers::sqrt2 / 2)) + 1.0);
}

Expr clamp(const Call& call, const std::string& low, const std::string& high) {
    auto x = call.element("self");
    if (call.has(low)) x = maximum(x, call.element(low));
    return call.has(high) ? minimum(x, call.element(high)) : x;
}

Expr divide(const Call& call) {
    const auto dividend = call.element("self");
    const auto divisor = call.element("other");
    if (call.has("rounding_mode"))
        return (call.word("rounding_mode") == "floor" ? round_down : truncate)(dividend / divisor);
    const bool has_reciprocal = divisor.op() == Op::Constant && std::isnormal(1 / divisor.constant());
    return has_reciprocal ? dividend * (1.0 / divisor) : dividend / divisor;
}

Expr elu(const Call& call) {
    const auto x = call.element("self");
    const auto negative = exponential_minus_one(x * call.element("input_scale")) * call.element("alpha");
    return where(less(0.0, x), x, negative) * call.element("scale");
}

/// x tanh(log(1 + e^x)), with the tanh written out so that one exponential serves.
Expr mish(const Expr& x) {
    const auto e = exponential(minimum(x, 20.0));
    const auto n = e * (e + 2.0);
    return x * (n / (n + 2.0));
}

Expr cast(const Call& call, const std::string& operand) {
    const auto x = call.element(operand);
    return call.dtype() == DType::Bool ? truth(x) : is_floating(call.dtype()) ? x : truncate(x);
}

/// A small tensor that the task writes out.
Expr literal(const Call& call) {
    if (!call.has("values")) throw Unsupported("the built-in generator cannot lower a long tensor literal");
    const auto position = View::counting(call.shape()).each();
    Expr value = 0.0;
    double place = 0;
    for (const double number : call.numbers("values")) value = where(equal(position, place++), number, value);
    return value;
}

Expr range(const Call& call) {
    const auto steps = position_along(0, call.shape()) * (call.has("step") ? call.element("step") : 1.0);
    return call.has("start") ? steps + call.element("start") : steps;
}

Rule element_rule(std::function<Expr(const Call&)> element) {
    return [element = std::move(element)](Call& call) {
        return std::vector{call.map(call.op(), call.shape(), element(call))};
    };
}

Rule unary(Expr (*function)(const Expr&)) {
    return element_rule([function](const Call& call) { return function(call.element("self")); });
}

Rule binary(Expr (*function)(const Expr&, const Expr&)) {
    return element_rule(
        [function](const Call& call) { return function(call.element("self"), call.element("other")); });
}

Rule fill(const std::string& operand) {
    return element_rule([operand](const Call& call) { return call.element(operand); });
}

Rules arithmetic_rules() {
    using X = const Expr&;
    using C = const Call&;
    return {
        {"add",
         element_rule([](C c) { return c.element("self") + c.element("other") * c.element("alpha"); })},
        {"sub",
         element_rule([](C c) { return c.element("self") - c.element("other") * c.element("alpha"); })},
        {"mul", binary([](X a, X b) { return a * b; })},
        {"div", element_rule(divide)},
        {"remainder", binary([](X a, X b) { return a - round_down(a / b) * b; })},
        {"fmod", binary([](X a, X b) { return a - truncate(a / b) * b; })},
        {"pow", element_rule([](C c) { return power(c.element("self"), c.element("exponent")); })},
        {"maximum", binary(maximum)},
        {"minimum", binary(minimum)},
        {"clamp", element_rule([](C c) { return clamp(c, "min", "max"); })},
        {"neg", unary([](X x) { return -x; })},
        {"abs", unary(absolute)},
        {"sign", unary([](X x) { return less(0.0, x) - less(x, 0.0); })},
        {"floor", unary(round_down)},
        {"ceil", unary(round_up_to_whole)},
        {"trunc", unary(truncate)},
        {"round", element_rule([](C c) {
             const double scale = std::pow(10.0, c.has("decimals") ? c.number("decimals") : 0);
             return round_half_to_even(c.element("self") * scale) / scale;
         })},
        {"reciprocal", unary([](X x) { return 1.0 / x; })},
        {"sqrt", unary(square_root)},
        {"rsqrt", unary([](X x) { return 1.0 / square_root(x); })},
    };
}

Rules function_rules() {
    using X = const Expr&;
    using C = const Call&;
    return {
        {"exp", unary(exponential)},
        {"exp2", unary([](X x) { return exponential(x * std::numbers::ln2); })},
        {"expm1", unary(exponential_minus_one)},
        {"log", unary(logarithm)},
        {"log2", unary([](X x) { return logarithm(x) * std::numbers::log2e; })},
        {"log10", unary([](X x) { return logarithm(x) * std::numbers::log10e; })},
        {"log1p", unary(logarithm_of_one_plus)},
        {"sin", unary(sine)},
        {"cos", unary(cosine)},
        {"tan", unary([](X x) { return sine(x) / cosine(x); })},
        {"sinh", unary([](X x) { return (exponential_minus_one(x) - exponential_minus_one(-x)) * 0.5; })},
        {"cosh", unary([](X x) { return (exponential(x) + exponential(-x)) * 0.5; })},
        {"tanh", unary(hyperbolic_tangent)},
        {"erf", unary(error_function)},
        {"sigmoid", unary([](X x) { return 1.0 / (exponential(-x) + 1.0); })},
        {"relu", unary([](X x) { return maximum(x, 0.0); })},
        {"leaky_relu", element_rule([](C c) {
             const auto x = c.element("self");
             return where(less(0.0, x), x, x * c.element("negative_slope"));
         })},
        {"hardtanh", element_rule([](C c) { return clamp(c, "min_val", "max_val"); })},
        {"elu", element_rule(elu)},
        {"gelu", element_rule(gelu)},
        {"mish", unary(mish)},
    };
}

Rules logic_rules() {
    using X = const Expr&;
    using C = const Call&;
    Rules rules{
        {"lt", binary(less)},
        {"le", binary(less_equal)},
        {"gt", binary([](X a, X b) { return less(b, a); })},
        {"ge", binary([](X a, X b) { return less_equal(b, a); })},
        {"eq", binary(equal)},
        {"ne", binary([](X a, X b) { return logical_not(equal(a, b)); })},
        {"isnan", unary([](X x) { return logical_not(equal(x, x)); })},
        {"isinf", unary([](X x) { return equal(absolute(x), kInfinity); })},
        {"where", element_rule([](C c) {
             return where(c.element("condition"), c.element("self"), c.element("other"));
         })},
        {"_to_copy", element_rule([](C c) { return cast(c, "self"); })},
        {"copy", element_rule([](C c) { return cast(c, "src"); })},
        {"arange", element_rule(range)},
        {"tensor_literal", element_rule(literal)},
        {"fill", fill("value")},
        {"scalar_tensor", fill("s")},
        {"full", fill("fill_value")},
        {"full_like", fill("fill_value")},
    };
    for (const auto* unwritten : {"empty", "empty_strided", "empty_permuted"})
        rules[unwritten] = element_rule([](C) { return 0.0; });
    rules["logical_not"] = unary(logical_not);
    rules["logical_and"] = binary([](X a, X b) { return where(a, truth(b), 0.0); });
    rules["logical_or"] = binary([](X a, X b) { return where(a, 1.0, truth(b)); });
    rules["logical_xor"] = binary([](X a, X b) { return where(a, logical_not(b), truth(b)); });
    for (const std::string operation : {"not", "and", "or", "xor"}) {
        rules["bitwise_" + operation] = [logical = rules.at("logical_" + operation)](Call& call) {
            if (call.dtype() != DType::Bool)
                throw Unsupported("the built-in generator cannot lower aten.{} on integers", call.op());
            return logical(call);
        };
    }
    return rules;
}

}  // namespace

Rules pointwise_rules() {
    auto rules = arithmetic_rules();
    rules.merge(function_rules());
    rules.merge(logic_rules());
    return rules;
}

}  // namespace evokernel::compiler
