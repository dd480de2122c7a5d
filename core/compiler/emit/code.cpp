#include "core/compiler/emit/code.h"

#include <cmath>

#include "core/base/mapped.h"
#include "core/base/paths.h"

namespace evokernel::compiler {
namespace {

constexpr std::size_t kLineWidth = 110;
constexpr std::size_t kLongestExpression = 48;

// So many equal terms leave a float32 sum about five parts in a million off.
constexpr std::int64_t kLongestPlainSum = 512;

struct Spelling {
    std::string_view pattern;
    std::string_view helper;
};

Spelling spelling_of(Op op) {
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

std::string without_outer_parentheses(const std::string& text) {
    return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

void append_helper(const std::string& name, std::set<std::string>& done, std::string& text) {
    if (!done.insert(name).second) return;
    const auto source = read_text_file(paths::resource(fs::path("kernels") / name));
    std::string body;
    for (const auto line : split(source, '\n')) {
        constexpr std::string_view kInclude = "#include \"";
        if (line.starts_with(kInclude) && contains(line, "/")) {
            append_helper(std::string(line.substr(kInclude.size(), line.size() - kInclude.size() - 1)), done,
                          text);
        } else if (line != "#pragma once") {
            body += fmt::format("{}\n", line);
        }
    }
    text += fmt::format("{}\n\n", trim(body));
}

}  // namespace

void Code::append_line(std::string_view line) {
    text_ += fmt::format("{:{}}{}\n", "", line.empty() ? 0 : depth_ * 4, line);
}

void Code::close(std::string_view after) {
    --depth_;
    line("}}{}", after);
}

void Code::close_blocks(std::size_t count) {
    while (count-- > 0) close();
}

void Code::open_loop(std::string_view index, const Size& extent, std::int64_t step) {
    open("for (int64_t {0} = 0; {0} < {1}; {2})", index, extent.text(),
         step == 1 ? fmt::format("++{}", index) : fmt::format("{} += {}", index, step));
}

void Code::append(const Code& block) {
    for (const auto line : split(block.text(), '\n')) append_line(line);
}

void Code::call(std::string_view before, const std::vector<std::string>& parts, std::string_view after) {
    auto text = fmt::format("{}(", before);
    for (const auto& part : parts) {
        if (&part != parts.data()) text += ", ";
        if (depth_ * 4 + text.size() + part.size() + after.size() + 1 > kLineWidth) {
            append_line(text.substr(0, text.find_last_not_of(' ') + 1));
            text = "        ";
        }
        text += part;
    }
    line("{}){}", text, after);
}

void Code::open_function(std::string_view before, const std::vector<std::string>& parameters) {
    call(before, parameters, " {");
    ++depth_;
}

std::string index_name(const Nest& nest, std::size_t axis) {
    return axis < nest.rows.size() ? fmt::format("i{}", axis) : fmt::format("j{}", axis - nest.rows.size());
}

std::string address(const Nest& nest, const Access& access) {
    auto sum = access.offset;
    for (std::size_t axis = 0; axis < access.strides.size(); ++axis)
        sum += Size(Symbol{index_name(nest, axis)}) * access.strides[axis];
    return sum.text();
}

std::string address(const Nest& nest, const Access& access, const Subscript& subscript) {
    auto text = address(nest, access);
    for (const auto& [index, pitch, extent, kind] : access.lookups) {
        const auto place = address(nest, index);
        const auto number =
            fmt::format("int64_t({})", index.counts() ? place : subscript(index.buffer, place));
        text += kind == Index::Inside
                    ? " + " + number
                    : fmt::format(" + {}({}, {})", kind == Index::Given ? "within" : "from_either_end",
                                  number, extent.text());
        if (pitch != 1) text += fmt::format(" * {}", pitch);
    }
    return text.starts_with("0 + ") ? text.substr(4) : text;
}

std::string element(const Nest& nest, const Access& access, const Subscript& subscript) {
    const auto place = address(nest, access, subscript);
    return access.counts() ? fmt::format("{}({})", element_type(access.type, "", ""), place)
                           : subscript(access.buffer, place);
}

std::string_view element_type(DType type, std::string_view float16, std::string_view bfloat16) {
    const std::array<std::string_view, 10> types{"float",   "double",  float16,  bfloat16,  "int64_t",
                                                 "int32_t", "int16_t", "int8_t", "uint8_t", "bool"};
    return types.at(static_cast<std::size_t>(type));
}

bool drifts(const Step& step, const Size& additions) {
    return !step.is_map() && step.kind != StepKind::Scatter && step.reduction == Reduction::Sum &&
           additions > kLongestPlainSum;
}

std::string float_literal(Number number) {
    const auto value = static_cast<float>(number);
    if (std::isnan(value)) return "__builtin_nanf(\"\")";
    if (std::isinf(value)) return value > 0 ? "__builtin_inff()" : "-__builtin_inff()";
    const auto digits = fmt::format("{}", value);
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string row_variable(const Buffer& buffer) {
    return "row_" + (buffer.storage == Storage::Temporary ? buffer.name.substr(4) : buffer.name);
}

std::string_view reduction_name(Reduction reduction) {
    constexpr std::array<std::string_view, 4> kNames{"Summing", "Multiplying", "Maximising", "Minimising"};
    return kNames.at(static_cast<std::size_t>(reduction));
}

std::string Arithmetic::spell(Op op, const std::vector<std::string>& operands) {
    const auto [pattern, helper] = spelling_of(op);
    if (!helper.empty()) need(helper);
    auto parts = operands;
    parts.resize(4);
    if (!pattern.starts_with('(')) std::ranges::transform(parts, parts.begin(), without_outer_parentheses);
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
            code.line("const Vec v{} = {};", variables_, without_outer_parentheses(text));
            text = fmt::format("v{}", variables_++);
        }
        texts.push_back(std::move(text));
    }
    return without_outer_parentheses(as_vector(program.size() - 1));
}

void Arithmetic::need(std::string_view helper) {
    if (std::ranges::find(helpers_, helper) == helpers_.end()) helpers_.emplace_back(helper);
}

void Arithmetic::need_for_addresses(const Plan& plan) {
    const auto is_given = [](const Lookup& lookup) { return lookup.kind != Index::Inside; };
    for (const auto& nest : plan.nests) {
        for (const auto& step : nest.steps) {
            for (const auto& access : step.accesses()) {
                if (std::ranges::any_of(access.lookups, is_given)) need("math/places.h");
            }
        }
    }
}

std::string Arithmetic::helpers() const {
    std::set<std::string> done;
    std::string text;
    for (const auto& name : helpers_) append_helper(name, done, text);
    return text;
}

}  // namespace evokernel::compiler
