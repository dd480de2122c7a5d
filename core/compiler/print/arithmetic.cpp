#include "core/compiler/print/arithmetic.h"

#include "core/base/mapped.h"

namespace evokernel::compiler {
namespace {

constexpr std::size_t kLongestExpression = 48;

}  // namespace

Spelling usual_spelling(Op op) {
    switch (op) {
        case Op::Add: return {"({} + {})"};
        case Op::Subtract: return {"({} - {})"};
        case Op::Multiply: return {"({} * {})"};
        case Op::Divide: return {"({} / {})"};
        case Op::IfLess: return {"({} < {} ? {} : {})"};
        case Op::IfLessEqual: return {"({} <= {} ? {} : {})"};
        case Op::IfEqual: return {"({} == {} ? {} : {})"};
        case Op::Maximum: return {"maximum({}, {})", "math/extremes.h"};
        case Op::Minimum: return {"minimum({}, {})", "math/extremes.h"};
        case Op::Absolute: return {"absolute({})", "math/absolute.h"};
        case Op::Floor: return {"round_down({})", "math/rounding.h"};
        case Op::Truncate: return {"truncated({})", "math/rounding.h"};
        case Op::Round: return {"round_to_even({})", "math/rounding.h"};
        case Op::RoundToFloat16: return {"round_to_float16({})", "math/sixteen_bits.h"};
        case Op::RoundToBFloat16: return {"round_to_bfloat16({})", "math/sixteen_bits.h"};
        case Op::Remainder: return {"remainder_of({}, {})", "math/remainder.h"};
        case Op::SquareRoot: return {"square_root({})"};
        case Op::Exponential: return {"exponential({})", "math/exponential.h"};
        case Op::Logarithm: return {"logarithm({})", "math/logarithm.h"};
        case Op::Tanh: return {"hyperbolic_tangent({})", "math/hyperbolic_tangent.h"};
        case Op::Erf: return {"error_function({})", "math/error_function.h"};
        case Op::Sine: return {"sine({})", "math/sine.h"};
        case Op::Cosine: return {"cosine({})", "math/sine.h"};
        default: return {};
    }
}

std::string Arithmetic::spell(Op op, const std::vector<std::string>& operands) {
    const auto [pattern, helper] = spelling_(op);
    if (!helper.empty()) need(helper);
    auto parts = operands;
    parts.resize(4);
    if (!pattern.starts_with('(')) std::ranges::transform(parts, parts.begin(), without_parentheses);
    return fmt::format(fmt::runtime(pattern), parts[0], parts[1], parts[2], parts[3]);
}

std::string Arithmetic::write(Code& code, const Expr& value, const Loader& load) {
    const auto program = linearise(value);
    std::vector<int> uses(program.size());
    for (const auto& instruction : program) {
        for (const auto operand : instruction.operands) ++uses[operand];
    }
    std::vector<std::string> texts;
    const auto as_vector = [&](std::size_t position) {
        return splat_ && program[position].op == Op::Constant ? fmt::format("splat({})", texts[position])
                                                              : texts[position];
    };
    for (const auto& instruction : program) {
        const bool broadcasts = instruction.op >= Op::Add && instruction.op <= Op::Divide;
        const auto operands = mapped(instruction.operands,
                                     [&](std::size_t at) { return broadcasts ? texts[at] : as_vector(at); });
        auto text = instruction.op == Op::Constant ? float_literal(instruction.constant)
                    : instruction.op == Op::Load   ? load(instruction.access)
                                                   : spell(instruction.op, operands);
        const auto use_count = uses[texts.size()];
        const bool is_compound =
            instruction.op != Op::Constant && text.find_first_of("([") != std::string::npos;
        if (is_compound && (use_count > 1 || (use_count == 1 && text.size() > kLongestExpression))) {
            const auto name = fresh_variable();
            code.line("const Vec {} = {};", name, without_parentheses(std::exchange(text, name)));
        }
        texts.push_back(std::move(text));
    }
    return without_parentheses(as_vector(program.size() - 1));
}

}  // namespace evokernel::compiler
