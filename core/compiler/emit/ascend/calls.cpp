#include "core/compiler/emit/ascend/calls.h"

namespace evokernel::compiler {
namespace {

constexpr std::string_view kScratchPrefix = "scratch";

std::string_view call_name(Op op) {
    static const std::map<Op, std::string_view> names{
        {Op::Add, "Add"},         {Op::Subtract, "Sub"}, {Op::Multiply, "Mul"}, {Op::Divide, "Div"},
        {Op::Maximum, "Max"},     {Op::Minimum, "Min"},  {Op::IfLess, "LT"},    {Op::IfLessEqual, "LE"},
        {Op::IfEqual, "EQ"},      {Op::Absolute, "Abs"}, {Op::Floor, "Floor"},  {Op::SquareRoot, "Sqrt"},
        {Op::Exponential, "Exp"}, {Op::Logarithm, "Ln"}, {Op::Tanh, "Tanh"},    {Op::Erf, "Erf"},
        {Op::Sine, "Sin"},        {Op::Cosine, "Cos"}};
    return names.at(op);
}

bool commutes(Op op) { return op == Op::Add || op == Op::Multiply || op == Op::Maximum || op == Op::Minimum; }

/// The high-level maths may not write over its source.
bool works_in_place(Op op) { return op < Op::Tanh && op != Op::Floor; }

}  // namespace

std::string_view combining_call(Reduction reduction) {
    constexpr std::array kOps{Op::Add, Op::Multiply, Op::Maximum, Op::Minimum};
    return call_name(kOps.at(static_cast<std::size_t>(reduction)));
}

std::string VectorCalls::take_scratch() {
    const auto free = static_cast<std::size_t>(std::ranges::find(busy_, false) - busy_.begin());
    busy_.resize(std::max(busy_.size(), free + 1));
    busy_[free] = true;
    return fmt::format("{}{}", kScratchPrefix, free);
}

void VectorCalls::release(const TileValue& value) {
    if (value.text.starts_with(kScratchPrefix))
        busy_[std::stoul(value.text.substr(kScratchPrefix.size()))] = false;
}

TileValue VectorCalls::as_tensor(Code& code, const TileValue& value, std::vector<TileValue>& made) {
    if (value.is_tensor) return value;
    made.push_back({take_scratch(), true});
    code.line("Duplicate({}, {}, count);", made.back().text, value.text);
    return made.back();
}

void VectorCalls::write_operation(Code& code, Op op, const std::string& result, std::vector<TileValue> x) {
    std::vector<TileValue> made;
    if (commutes(op) && !x[0].is_tensor) std::swap(x[0], x[1]);
    if (is_choice(op)) {
        uses_mask_ = true;
        const auto left = as_tensor(code, x[0], made);
        code.line("Compare{}(mask, {}, {}, CMPMODE::{}, whole_repeats(count));",
                  x[1].is_tensor ? "" : "Scalar", left.text, x[1].text, call_name(op));
        code.line("Select({}, mask, {}, {}, SELMODE::VSEL_TENSOR_{}_MODE, count);", result,
                  as_tensor(code, x[2], made).text, x[3].text, x[3].is_tensor ? "TENSOR" : "SCALAR");
    } else if (x.size() == 1) {
        code.line("{}({}, {}, count);", call_name(op), result, x[0].text);
    } else if (!x[1].is_tensor && op == Op::Subtract) {  // A2 has neither Subs nor Divs
        code.line("Adds({}, {}, -({}), count);", result, x[0].text, x[1].text);
    } else if (!x[1].is_tensor && op == Op::Divide) {
        code.line("Muls({}, {}, 1.0f / {}, count);", result, x[0].text, x[1].text);
    } else {
        code.line("{}{}({}, {}, {}, count);", call_name(op), x[1].is_tensor ? "" : "s", result,
                  as_tensor(code, x[0], made).text, x[1].text);
    }
    for (const auto& tensor : made) release(tensor);
}

std::string VectorCalls::write(Code& code, const Expr& value, const Loader& load,
                               const std::string& destination) {
    const auto program = linearise(value);
    std::vector<std::size_t> last_use(program.size());
    for (std::size_t position = 0; position < program.size(); ++position) {
        for (const auto operand : program[position].operands) last_use[operand] = position;
    }
    busy_.assign(busy_.size(), false);

    std::vector<TileValue> values;
    for (const auto& instruction : program) {
        const auto position = values.size();
        std::vector<TileValue> operands;
        std::vector<std::string> texts;
        for (const auto operand : instruction.operands) {
            operands.push_back(values[operand]);
            texts.push_back(values[operand].text);
        }
        if (instruction.op == Op::Constant) {
            values.push_back({float_literal(instruction.constant)});
        } else if (instruction.op == Op::Load) {
            values.push_back(load(instruction.access));
        } else if (std::ranges::none_of(operands, &TileValue::is_tensor)) {
            values.push_back({fmt::format("s{}", scalars_++)});
            code.line("const float {} = {};", values.back().text, arithmetic_.spell(instruction.op, texts));
        } else {
            const auto release_dead = [&] {
                for (const auto operand : instruction.operands) {
                    if (last_use[operand] == position) release(values[operand]);
                }
            };
            // A scalar operand may need a scratch tensor of its own, which must not be a dead operand's.
            const bool in_place =
                works_in_place(instruction.op) && !is_choice(instruction.op) && operands[0].is_tensor;
            if (in_place) release_dead();
            const auto result =
                position + 1 == program.size() && !destination.empty() ? destination : take_scratch();
            write_operation(code, instruction.op, result, operands);
            if (!in_place) release_dead();
            values.push_back({result, true});
        }
    }

    const auto& [text, is_tensor] = values.back();
    if (is_tensor && (destination.empty() || text == destination)) return text;
    auto result = destination.empty() ? take_scratch() : destination;
    if (is_tensor)
        code.line("Muls({}, {}, 1.0f, count);", result, text);
    else
        code.line("Duplicate({}, {}, count);", result, text);
    return result;
}

}  // namespace evokernel::compiler
