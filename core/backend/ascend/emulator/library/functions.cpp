#include "core/backend/ascend/emulator/library/functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace evokernel_emu::library {
namespace {

float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

/// The tanh approximation, which is the only one that the library has.
float gelu(float x) { return x * sigmoid(1.59576912f * (x + 0.044715f * x * x * x)); }

/// A clipped parabola stands in for the error function.
float parabolic_gelu(float x) {
    const float distance = std::min(std::abs(0.7071f * x), 1.769f) - 1.769f;
    return x * (std::copysign(0.5f - 0.1444f * distance * distance, x) + 0.5f);
}

/// The whole part goes through the instruction, and the fraction through `terms` of the series.
float series_exp(float x, float terms) {
    if (terms == 0 || !std::isfinite(x)) return std::exp(x);
    const float whole = std::floor(x);
    float sum = 1;
    for (int term = static_cast<int>(terms); term > 0; --term)
        sum = 1 + sum * (x - whole) / static_cast<float>(term);
    return std::exp(whole) * sum;
}

double digamma(double x) {
    if (x == 0) return -1 / x;
    if (x < 0)
        return x == std::floor(x) ? NAN : digamma(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * x);
    double shift = 0;
    while (x < 10) shift -= 1 / x++;
    const double z = 1 / (x * x);
    return shift + std::log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z / 252));
}

float exclusive_or(float x, float y) { return static_cast<float>(static_cast<int>(x) ^ static_cast<int>(y)); }

}  // namespace

// The costs count the basic calls of the usual formula for each function, at their published rates.
FunctionFacts facts_of(Function function) {
    using enum InPlace;
#define FUNCTION(NAME, CALLS, CYCLES, NEEDS_WORK, IN_PLACE, RESULT)                                         \
    case Function::NAME:                                                                                    \
        return {                                                                                            \
            #NAME, {CALLS, CYCLES}, NEEDS_WORK, IN_PLACE,                                                   \
                [](float x, [[maybe_unused]] float y, [[maybe_unused]] float p) -> float { return RESULT; } \
        }
    switch (function) {
        FUNCTION(Tanh, 7, 11, true, Risky, std::tanh(x));
        FUNCTION(Sinh, 5, 10, true, Risky, std::sinh(x));
        FUNCTION(Cosh, 5, 10, true, Risky, std::cosh(x));
        FUNCTION(Asinh, 12, 20, true, Risky, std::asinh(x));
        FUNCTION(Acosh, 5, 9, true, Risky, std::acosh(x));
        FUNCTION(Atanh, 6, 10, true, Risky, std::atanh(x));
        FUNCTION(Sin, 30, 42, true, Risky, std::sin(x));
        FUNCTION(Cos, 30, 42, true, Risky, std::cos(x));
        FUNCTION(Tan, 32, 48, true, Risky, std::tan(x));
        FUNCTION(Asin, 40, 60, true, Risky, std::asin(x));
        FUNCTION(Acos, 42, 62, true, Risky, std::acos(x));
        FUNCTION(Atan, 50, 80, true, Risky, std::atan(x));
        FUNCTION(Erf, 24, 38, true, Risky, std::erf(x));
        FUNCTION(Erfc, 40, 62, true, Risky, std::erfc(x));
        FUNCTION(Lgamma, 80, 130, true, Risky, std::lgamma(x));
        FUNCTION(Digamma, 90, 160, true, Risky, digamma(x));
        FUNCTION(Exp, 1, 2, true, Risky, series_exp(x, p));
        FUNCTION(Log, 1, 2, false, Allowed, std::log(x));
        FUNCTION(Log2, 2, 3, false, Risky, std::log2(x));
        FUNCTION(Log10, 2, 3, false, Risky, std::log10(x));
        FUNCTION(Floor, 1, 1, false, Risky, std::floor(x));
        FUNCTION(Ceil, 1, 1, false, Risky, std::ceil(x));
        FUNCTION(Round, 1, 1, false, Risky, std::nearbyint(x));
        FUNCTION(Trunc, 1, 1, false, Risky, std::trunc(x));
        FUNCTION(Frac, 2, 3, false, Risky, x - std::trunc(x));
        FUNCTION(Sign, 6, 9, true, Risky, (x > 0) - (x < 0));
        FUNCTION(ClampMax, 2, 3, true, Risky, x > y ? y : x);
        FUNCTION(ClampMin, 2, 3, true, Risky, x < y ? y : x);
        FUNCTION(Power, 30, 48, true, Risky, std::pow(x, y));
        FUNCTION(Fmod, 8, 15, true, Risky, std::fmod(x, y));
        FUNCTION(Xor, 4, 7, true, Risky, exclusive_or(x, y));
        FUNCTION(Axpy, 2, 3, true, Risky, x * p + y);
        FUNCTION(Sigmoid, 5, 9, true, Risky, sigmoid(x));
        FUNCTION(Silu, 4, 8, false, Wrong, x * sigmoid(x));
        FUNCTION(Swish, 4, 8, false, Wrong, x * sigmoid(x * y));
        FUNCTION(Gelu, 12, 22, true, Allowed, gelu(x));
        FUNCTION(FasterGelu, 4, 8, true, Allowed, x * sigmoid(1.702f * x));
        FUNCTION(FasterGeluV2, 13, 19, true, Allowed, parabolic_gelu(x));
        FUNCTION(SwiGLU, 5, 10, true, Risky, x * y * sigmoid(p * y));
        FUNCTION(GeGLU, 8, 15, true, Risky, x * gelu(y));
        FUNCTION(ReGlu, 2, 3, false, Risky, x * std::max(y, 0.0f));
    }
#undef FUNCTION
    not_emulated("this function");
}

}  // namespace evokernel_emu::library
