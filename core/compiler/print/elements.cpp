#include "core/compiler/print/elements.h"

#include <map>

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler {
namespace {

std::string_view type_name(DType type) { return element_type(type, "", ""); }

class TypedArithmetic {
public:
    TypedArithmetic(Code& code, Maths maths, Arithmetic& arithmetic)
        : code_(code), maths_(maths), arithmetic_(arithmetic) {}

    /// Declares a variable for each operation, and returns the last.
    std::string write(const Expr& value, const Arithmetic::Loader& load) {
        const auto program = linearise(value);
        std::vector<std::string> names;
        for (const auto& instruction : program) {
            const auto type = instruction.type;
            if (instruction.op == Op::Constant) {
                names.push_back(literal(instruction.constant, type));
                continue;
            }
            const auto x = mapped(instruction.operands, [&](std::size_t at) { return names[at]; });
            names.push_back(arithmetic_.fresh_variable());
            code_.line("const {} {} = {};", type_name(type), names.back(),
                       instruction.op == Op::Load ? load(instruction.access)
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
        if (is_choice(op)) return arithmetic_.spell(op, x);
        if (!is_floating(type)) return on_integers(op, x);
        if (op <= Op::Divide || maths_ == Maths::Helpers) return arithmetic_.spell(op, x);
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
            arithmetic_.need("exact/whole.h");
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
        arithmetic_.need("exact/whole.h");
        return fmt::format("{}({})", kFunctions.at(op), join(x, ", "));
    }

    Code& code_;
    Maths maths_;
    Arithmetic& arithmetic_;
};

class ElementInstructions final : public Instructions {
public:
    ElementInstructions(const NestJob& job, Maths maths, const ElementAccess& memory, Arithmetic& arithmetic,
                        Code& code)
        : job_(job),
          maths_(maths),
          memory_(memory),
          arithmetic_(arithmetic),
          code_(code),
          typed_(code, maths, arithmetic) {}

    void open(const Statement& loop) override { code_.open_loop(loop.loop.index, loop.loop.extent.text()); }

    void start(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (!accumulates(stage)) return;
        const auto type = stage.value.type();
        const auto name = variable_of(stage.store.buffer);
        code_.line("{} {} = {};", type_name(type), name, literal(identity_of(stage.reduction, type), type));
        if (!statement.how.compensates) return;
        arithmetic_.need("math/carry_over.h");
        code_.line("{} {}_total = 0;", type_name(type), name);
        code_.line("uint32_t {}_terms = 0;", name);
    }

    void work(const Statement& statement) override {
        for (const auto& stage : statement.stages) {
            const auto name = variable_of(stage.store.buffer);
            auto value = value_of(stage);
            if (accumulates(stage)) {
                value = take(statement, name, value);
            } else if (job_.nest.gives_row_value(stage) && job_.nest.reads(stage.store.buffer)) {
                code_.line("{}float {} = {};",
                           job_.plan.is_carried(job_.nest, stage.store.buffer) ? "" : "const ", name, value);
                keep(stage);
                continue;
            }
            if (!stage.reduces()) memory_.store(stage.store, value);
        }
    }

    void finish(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (!stage.reduces()) return;
        if (statement.how.compensates) code_.line("{0} += {0}_total;", variable_of(stage.store.buffer));
        keep(stage);
    }

    void carry(BufferId to, BufferId from) override {
        code_.line("{} = {};", variable_of(to), variable_of(from));
    }

    std::string number(const Access& access) override {
        if (job_.nest.is_row_value(access.buffer) && held_.contains(access.buffer))
            return variable_of(access.buffer);
        if (access.bounds.empty()) return memory_.load(access);
        return guarded(job_.nest, access,
                       fmt::format("{}({})", type_name(access.type), memory_.load(access)));
    }

private:
    static bool accumulates(const Stage& stage) { return stage.reduces() || stage.kind == StageKind::Scan; }

    std::string variable_of(BufferId buffer) const { return row_variable(job_.plan.buffers[buffer]); }

    std::string value_of(const Stage& stage) {
        const auto load = [&](const Access& access) { return number(access); };
        return maths_ == Maths::Helpers && !stage.is_exact() ? arithmetic_.write(code_, stage.value, load)
                                                             : typed_.write(stage.value, load);
    }

    /// Returns the result so far.
    std::string take(const Statement& statement, const std::string& name, std::string term) {
        const auto& stage = statement.stage();
        if (contains(term, " ") || contains(term, "(")) {
            const auto own = arithmetic_.fresh_variable();
            code_.line("const {} {} = {};", type_name(stage.value.type()), own, std::exchange(term, own));
        }
        code_.line("{} = {};", name,
                   typed_.spell(combining(stage.reduction), stage.value.type(), {name, term}));
        if (!statement.how.compensates) return name;
        code_.line("if (++{0}_terms % kTermsBetweenCarries == 0) carry_over({0}_total, {0});", name);
        return fmt::format("{0}_total + {0}", name);
    }

    void keep(const Stage& stage) {
        held_.insert(stage.store.buffer);
        if (job_.plan.escapes(job_.nest, stage.store.buffer))
            memory_.store(stage.store, variable_of(stage.store.buffer));
    }

    const NestJob& job_;
    Maths maths_;
    const ElementAccess& memory_;
    Arithmetic& arithmetic_;
    Code& code_;
    TypedArithmetic typed_;
    std::set<BufferId> held_;
};

}  // namespace

void print_elements(const NestJob& job, Maths maths, const ElementAccess& memory, Arithmetic& arithmetic,
                    Code& code) {
    ElementInstructions instructions(job, maths, memory, arithmetic, code);
    print_statements(job, instructions, code);
}

}  // namespace evokernel::compiler
