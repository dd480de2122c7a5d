#include <cmath>
#include <limits>
#include <numbers>

#include "core/compiler/lower/pointwise.h"

namespace evokernel::compiler {
namespace {

Expr hyperbolic_tangent(const Expr& x) { return Expr::apply(Op::Tanh, {x}); }
Expr error_function(const Expr& x) { return Expr::apply(Op::Erf, {x}); }
Expr sine(const Expr& x) { return Expr::apply(Op::Sine, {x}); }
Expr cosine(const Expr& x) { return Expr::apply(Op::Cosine, {x}); }
Expr is_whole(const Expr& x) { return equal(x, round_down(x)); }

// Both stay accurate near zero, where the plain forms cancel.
Expr exponential_minus_one(const Expr& x) {
    if (x.type() == DType::Float64) return Expr::apply(Op::ExponentialMinusOne, {x});
    const auto series = x * (x * (x * (x * (1.0 / 24) + 1.0 / 6) + 0.5) + 1.0);
    return where(less(absolute(x), 0.1), series, exponential(x) - 1.0);
}
Expr logarithm_of_one_plus(const Expr& x, const Expr& size) {
    if (x.type() == DType::Float64) return Expr::apply(Op::LogarithmOfOnePlus, {x});
    return where(less(size, 0.02), x * (x * (x * (1.0 / 3) - 0.5) + 1.0), logarithm(x + 1.0));
}

// Both go through half of x, since e^x overflows before they do.
Expr hyperbolic_cosine(const Expr& x) {
    const auto root = exponential(absolute(x) * 0.5);
    return root * 0.5 * root + 0.5 / (root * root);
}
Expr hyperbolic_sine(const Expr& x) {
    const auto less_one =
        exponential_minus_one(minimum(absolute(x) * 0.5, x.type() == DType::Float64 ? 400.0 : 50.0));
    const auto inverse = 1.0 / (less_one + 1.0);
    const auto size = (less_one + less_one * inverse) * ((less_one + 1.0 + inverse) * 0.5);
    return where(less(x, 0.0), -size, size);
}

/// Where it would show, the logarithm of a whole power of the base is made whole.
Expr logarithm_to_base(const Call& call, double base) {
    const auto y = logarithm(call.element("self")) * (1 / std::log(base));
    const auto whole = round_to_even(y);
    const auto slack = absolute(whole) * (y.type() == DType::Float64 ? 4e-16 : 2e-7);
    return call.feeds_jump() ? where(less(absolute(y - whole), slack), whole, y) : y;
}

/// Likewise a whole power of two, which rounding to a few bits makes exact.
Expr power_of_two(const Call& call, const Expr& x) {
    if (x.type() == DType::Float64) return Expr::apply(Op::Power, {2.0, x});
    const auto y = exponential(x * std::numbers::ln2);
    return call.feeds_jump() ? where(is_whole(x), Expr::apply(Op::RoundToBFloat16, {y}), y) : y;
}

Expr whole_power(const Expr& base, std::int64_t exponent) {
    if (exponent < 0) return 1.0 / whole_power(base, -exponent);
    if (exponent == 0) return 1.0;
    const auto root = whole_power(base, exponent / 2);
    return exponent % 2 == 0 ? root * root : root * root * base;
}

Expr power_in_float32(const Call& call, const Expr& base, const Expr& exponent) {
    if (base.is(2)) return power_of_two(call, exponent);
    if (exponent.op() == Op::Constant && is_whole(exponent).is(0))
        return exponential(logarithm(base) * exponent);
    auto size = where(equal(absolute(base), 1.0), 1.0, exponential(logarithm(absolute(base)) * exponent));
    if (call.feeds_jump())
        size = where(is_whole(base) * is_whole(exponent) * less(0.0, exponent), round_to_even(size), size);
    const auto of_negative =
        where(is_whole(exponent), where(is_whole(exponent * 0.5), size, -size),
              where(equal(base, -kInfinity), size, std::numeric_limits<double>::quiet_NaN()));
    return where(exponent, where(less(base, 0.0), of_negative, size), 1.0);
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
    if (!call.traits().has_quick_erf) return gelu_by_logit(x);
    return x * 0.5 * (error_function(x * (std::numbers::sqrt2 / 2)) + 1.0);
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

Expr softplus(const Call& call) {
    const auto x = call.element("self");
    const auto scaled = x * call.element("beta");
    const auto e = exponential(scaled);
    // Below this, e alone is nearer than 16 bits can show, and above it so is the plain form.
    const auto soft = has_sixteen_bit_floats(call.dtype()) ? where(less(e, 3.4e-4), e, logarithm(e + 1.0))
                                                           : logarithm_of_one_plus(e, e);
    return where(less(call.element("threshold"), scaled), x, soft / call.element("beta"));
}

}  // namespace

Expr power(const Call& call) {
    const auto base = call.element("self");
    const auto exponent = call.element("exponent");
    if (exponent.op() == Op::Constant) {
        const auto value = exponent.constant();
        if (value == std::floor(value) && value <= 64 && value >= (is_floating(base.type()) ? -64 : 0))
            return whole_power(base, std::lround(value));
        if (std::abs(value) == 0.5) return value > 0 ? square_root(base) : 1.0 / square_root(base);
    }
    return base.type() == DType::Float32 ? power_in_float32(call, base, exponent)
                                         : Expr::apply(Op::Power, {base, exponent});
}

Rules function_rules() {
    using X = const Expr&;
    using C = const Call&;
    return {
        {"exp", unary(exponential)},
        {"exp2", element_rule([](C c) { return power_of_two(c, c.element("self")); })},
        {"expm1", unary(exponential_minus_one)},
        {"log", unary(logarithm)},
        {"log2", element_rule([](C c) { return logarithm_to_base(c, 2); })},
        {"log10", element_rule([](C c) { return logarithm_to_base(c, 10); })},
        {"log1p", unary([](X x) { return logarithm_of_one_plus(x, absolute(x)); })},
        {"sin", unary(sine)},
        {"cos", unary(cosine)},
        {"tan", unary([](X x) { return sine(x) / cosine(x); })},
        {"sinh", unary(hyperbolic_sine)},
        {"cosh", unary(hyperbolic_cosine)},
        {"tanh", unary(hyperbolic_tangent)},
        {"erf", unary(error_function)},
        {"sigmoid", unary([](X x) { return 1.0 / (exponential(-x) + 1.0); })},
        {"leaky_relu", element_rule([](C c) {
             const auto x = c.element("self");
             return where(less(0.0, x), x, x * c.element("negative_slope"));
         })},
        {"elu", element_rule(elu)},
        {"gelu", element_rule(gelu)},
        {"mish", unary(mish)},
        {"softplus", element_rule(softplus)},
    };
}

}  // namespace evokernel::compiler
