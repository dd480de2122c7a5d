#include "core/compiler/emit/exact.h"

#include <cmath>
#include <map>

#include "core/base/mapped.h"

namespace evokernel::compiler {
namespace {

std::string_view type_name(DType type) { return element_type(type, "", ""); }

std::string literal(Number value, DType type) {
    if (type == DType::Float32) return float_literal(value);
    if (type == DType::Float64)
        return fmt::format("double({})", std::isfinite(value)
                                             ? fmt::format("{:#}", static_cast<double>(value))
                                             : float_literal(value));
    const auto whole = static_cast<std::int64_t>(value);
    return fmt::format("{}({})", type_name(type),
                       whole == INT64_MIN ? fmt::format("{} - 1", whole + 1) : std::to_string(whole));
}

class ExactWriter {
public:
    ExactWriter(Code& code, Maths maths, Arithmetic& helpers)
        : code_(code), maths_(maths), helpers_(helpers) {}

    /// Declares a variable for each operation, and returns the last.
    std::string write(const Expr& value, const ElementAccess& memory) {
        const auto program = linearise(value);
        std::vector<std::string> names;
        for (const auto& instruction : program) {
            const auto type = instruction.type;
            if (instruction.op == Op::Constant) {
                names.push_back(literal(instruction.constant, type));
                continue;
            }
            const auto x = mapped(instruction.operands, [&](std::size_t at) { return names[at]; });
            names.push_back(fmt::format("v{}", names.size()));
            code_.line("const {} {} = {};", type_name(type), names.back(),
                       instruction.op == Op::Load ? memory.load(instruction.access)
                       : instruction.op == Op::Convert
                           ? cast(x[0], program[instruction.operands[0]].type, type)
                           : spell(instruction.op, type, x));
        }
        return names.back();
    }

    std::string spell(Op op, DType type, const std::vector<std::string>& x) {
        if (op == Op::Maximum || op == Op::Minimum)
            return fmt::format("{0} {2} {1}{3} ? {1} : {0}", x[0], x[1], op == Op::Maximum ? '<' : '>',
                               is_floating(type) ? fmt::format(" || {0} != {0}", x[1]) : "");
        if (is_choice(op)) return helpers_.spell(op, x);
        if (!is_floating(type)) return on_integers(op, x);
        if (op <= Op::Divide || maths_ == Maths::Helpers) return helpers_.spell(op, x);
        static const std::map<Op, std::string_view> kFunctions{{Op::Absolute, "fabs"},
                                                               {Op::Floor, "floor"},
                                                               {Op::Truncate, "trunc"},
                                                               {Op::Round, "rint"},
                                                               {Op::SquareRoot, "sqrt"},
                                                               {Op::Exponential, "exp"},
                                                               {Op::Logarithm, "log"},
                                                               {Op::Tanh, "tanh"},
                                                               {Op::Erf, "erf"},
                                                               {Op::Sine, "sin"},
                                                               {Op::Cosine, "cos"},
                                                               {Op::Remainder, "fmod"},
                                                               {Op::Power, "pow"},
                                                               {Op::ExponentialMinusOne, "expm1"},
                                                               {Op::LogarithmOfOnePlus, "log1p"}};
        return fmt::format("{}{}({})", maths_ == Maths::Builtins ? "__builtin_" : "", kFunctions.at(op),
                           join(x, ", "));
    }

private:
    std::string cast(const std::string& x, DType from, DType to) {
        if (is_floating(from) && !is_floating(to)) {
            helpers_.need("exact/whole.h");
            return fmt::format("to_whole<{}>({})", type_name(to), x);
        }
        // An AI core has no cast from an unsigned type to a floating one.
        return fmt::format("{}({})", type_name(to), from == DType::UInt8 ? fmt::format("int32_t({})", x) : x);
    }

    std::string on_integers(Op op, const std::vector<std::string>& x) {
        if (op >= Op::And && op <= Op::Xor)
            return join(x, op == Op::And ? " & " : op == Op::Or ? " | " : " ^ ");
        static const std::map<Op, std::string_view> kFunctions{{Op::Add, "plus"},
                                                               {Op::Subtract, "minus"},
                                                               {Op::Multiply, "times"},
                                                               {Op::Divide, "quotient"},
                                                               {Op::Remainder, "left_over"},
                                                               {Op::ShiftLeft, "shifted_left"},
                                                               {Op::ShiftRight, "shifted_right"},
                                                               {Op::Absolute, "magnitude"},
                                                               {Op::Power, "whole_power"}};
        helpers_.need("exact/whole.h");
        return fmt::format("{}({})", kFunctions.at(op), join(x, ", "));
    }

    Code& code_;
    Maths maths_;
    Arithmetic& helpers_;
};

}  // namespace

void write_exact_row(Code& code, const Nest& nest, Maths maths, const ElementAccess& memory,
                     Arithmetic& helpers) {
    const auto& step = nest.steps.front();
    const auto type = step.value.type();
    const bool accumulates = step.reduces() || step.kind == StepKind::Scan;
    const bool carries = is_floating(type) && drifts(step, step.terms());
    ExactWriter writer(code, maths, helpers);
    if (accumulates)
        code.line("{} running = {};", type_name(type), literal(identity_of(step.reduction, type), type));
    if (carries) {
        helpers.need("math/carry_over.h");
        code.line("{} total = 0;", type_name(type));
        code.line("uint32_t terms = 0;");
    }
    for (auto axis = nest.rows.size(); axis < step.extents.size(); ++axis)
        code.open_loop(index_name(nest, axis), step.extents[axis]);
    auto value = writer.write(step.value, memory);
    if (accumulates) {
        code.line("running = {};", writer.spell(combining(step.reduction), type, {"running", value}));
        if (carries) code.line("if (++terms % kTermsBetweenCarries == 0) carry_over(total, running);");
        value = carries ? "total + running" : "running";
    }
    if (!step.reduces()) memory.store(step.store, value);
    code.close_blocks(step.extents.size() - nest.rows.size());
    if (step.reduces()) memory.store(step.store, value);
}

}  // namespace evokernel::compiler
