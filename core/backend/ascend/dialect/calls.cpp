#include "core/backend/ascend/dialect/calls.h"

#include <algorithm>

namespace evokernel::compiler::ascend {
namespace {

bool commutes(Op op) { return op == Op::Add || op == Op::Multiply || op == Op::Maximum || op == Op::Minimum; }

template <class Words>
std::string_view word_for(Spread spread, const Words& words) {
    return words.at(static_cast<std::size_t>(spread));
}

std::string_view cover_of(Spread spread) {
    return word_for(spread, std::array{"", "Column", "Line", "Whole"});
}

}  // namespace

std::string_view count_of(Spread spread) {
    return word_for(spread, std::array{"1", "lines", "width", "count"});
}
std::string_view span_of(Spread spread) {
    return word_for(spread, std::array{"", "one_line(lines)", "one_line(width)", "span"});
}

std::string_view call_name(Op op) {
    static const std::map<Op, std::string_view> names{
        {Op::Add, "Add"},      {Op::Subtract, "Sub"}, {Op::Multiply, "Mul"},    {Op::Divide, "Div"},
        {Op::Maximum, "Max"},  {Op::Minimum, "Min"},  {Op::IfLess, "LT"},       {Op::IfLessEqual, "LE"},
        {Op::IfEqual, "EQ"},   {Op::Absolute, "Abs"}, {Op::SquareRoot, "Sqrt"}, {Op::Exponential, "Exp"},
        {Op::Logarithm, "Ln"}, {Op::Tanh, "Tanh"},    {Op::Erf, "Erf"}};
    return names.at(op);
}

TileValue VectorCalls::lasting(const std::string& name, Spread spread, std::int64_t floats) {
    if (std::ranges::count(tensors_, name, &Tensor::name) == 0)
        tensors_.push_back(
            {name, spread, Room(spread, 4 * floats),
             fmt::format("{}{}", floats == 1 ? "" : fmt::format("{} * ", floats), capacity_name(spread))});
    return {name, spread};
}

TileValue VectorCalls::scratch(Spread spread) {
    int number = 0;
    for (auto& tensor : tensors_) {
        if (!tensor.is_scratch || tensor.spread != spread) continue;
        if (!std::exchange(tensor.is_busy, true)) return {tensor.name, spread};
        if (!tensor.is_borrowed) ++number;
    }
    auto value = lasting(
        fmt::format("{}{}", word_for(spread, std::array{"", "column", "line", "tile"}), number), spread);
    tensors_.back().is_scratch = true;
    return value;
}

TileValue VectorCalls::partial_results() {
    Tensor partials{"partials", Spread::Column, Room(Spread::Whole, 1), "kTile / 4 + 64 * kLines"};
    partials.room.bytes.back() = 256;
    if (std::ranges::count(tensors_, partials.name, &Tensor::name) == 0) tensors_.push_back(partials);
    return {partials.name, partials.spread};
}

TileValue VectorCalls::series_work(Spread spread) {
    Tensor work{fmt::format("series_{}", count_of(spread)), spread, Room(spread, 4),
                fmt::format("{} + 192", capacity_name(spread))};
    work.room.bytes.front() = 768;
    if (std::ranges::count(tensors_, work.name, &Tensor::name) == 0) tensors_.push_back(work);
    return {work.name, spread};
}

void VectorCalls::release(const TileValue& value) {
    const auto tensor = std::ranges::find(tensors_, value.text, &Tensor::name);
    if (tensor != tensors_.end()) tensor->is_busy = false;
}

void VectorCalls::borrow(const std::string& tile) {
    tensors_.insert(tensors_.begin(), {.name = tile, .is_scratch = true, .is_borrowed = true});
}

void VectorCalls::give_back(const std::string& tile) {
    std::erase_if(tensors_, [&](const Tensor& tensor) { return tensor.is_borrowed && tensor.name == tile; });
}

bool VectorCalls::is_scratch(const TileValue& value) const {
    const auto tensor = std::ranges::find(tensors_, value.text, &Tensor::name);
    return tensor != tensors_.end() && tensor->is_scratch;
}

void VectorCalls::assign(const TileValue& to, const TileValue& value) {
    if (!value.is_tensor())
        code_.line("Duplicate({}, {}, {});", to.text, value.text, count_of(to.spread));
    else if (value.spread != to.spread)
        write_binary(Op::Maximum, to, value, value);
    else if (value.text != to.text)
        code_.line("Muls({}, {}, 1.0f, {});", to.text, value.text, count_of(to.spread));
}

TileValue VectorCalls::widened(const TileValue& value, Spread spread, std::vector<TileValue>& spent) {
    if (value.spread == spread) return value;
    spent.push_back(scratch(spread));
    assign(spent.back(), value);
    return spent.back();
}

void VectorCalls::write_binary(Op op, const TileValue& result, const TileValue& a, const TileValue& b) {
    const auto count = count_of(result.spread);
    if (!a.is_tensor() || (!b.is_tensor() && op == Op::Divide)) {
        arithmetic_.need("ascend/uniform.h");
        code_.line("with_number<By::{}>({}, {}, {}, {}, {});", call_name(op), result.text, a.text, b.text,
                   lasting("blocks", Spread::Column, 8).text, count);
    } else if (!b.is_tensor() && op == Op::Subtract) {  // A2 has no Subs
        code_.line("Adds({}, {}, -({}), {});", result.text, a.text, b.text, count);
    } else if (a.spread == result.spread && (!b.is_tensor() || b.spread == a.spread)) {
        code_.line("{}{}({}, {}, {}, {});", call_name(op), b.is_tensor() ? "" : "s", result.text, a.text,
                   b.text, count);
    } else {
        arithmetic_.need("ascend/combine.h");
        const auto operand = [&](const TileValue& value) {
            if (value.spread != Spread::Column) return value.text;
            return fmt::format("in_blocks({}, {}, lines)", lasting("blocks", Spread::Column, 8).text,
                               value.text);
        };
        code_.call(
            fmt::format("broadcast<By::{}, {}, {}>", call_name(op), cover_of(a.spread), cover_of(b.spread)),
            {result.text, operand(a), operand(b), "span"}, ";");
    }
}

void VectorCalls::write_choice(Op op, const TileValue& result, const std::vector<TileValue>& x) {
    const auto count = count_of(result.spread);
    code_.line("Compare{}(mask, {}, {}, CMPMODE::{}, whole_repeats({}));", x[1].is_tensor() ? "" : "Scalar",
               x[0].text, x[1].text, call_name(op), count);
    code_.line("Select({}, mask, {}, {}, SELMODE::VSEL_TENSOR_{}_MODE, {});", result.text, x[2].text,
               x[3].text, x[3].is_tensor() ? "TENSOR" : "SCALAR", count);
}

void VectorCalls::write_function(Op op, const TileValue& result, const std::vector<TileValue>& x,
                                 std::vector<TileValue>& spent) {
    const auto spread = result.spread;
    const std::string count(count_of(spread));
    const auto work = [&] { return spent.emplace_back(scratch(spread)).text; };
    if (op == Op::Remainder) {
        arithmetic_.need("ascend/remainder.h");
        code_.call("remainders",
                   {result.text, x[0].text, x[1].text, work(), work(), work(), work(), "mask", count}, ";");
    } else if (op == Op::Sine || op == Op::Cosine) {
        arithmetic_.need("ascend/sine.h");
        code_.line("sines<{}>({}, {}, {}, {});", op == Op::Cosine, result.text, x[0].text,
                   series_work(spread).text, count);
    } else {
        code_.line("{}({}, {}, {}.ReinterpretCast<uint8_t>(), {});", call_name(op), result.text, x[0].text,
                   op == Op::Erf ? series_work(spread).text : work(), count);
    }
}

TileValue VectorCalls::rounded(DType type, const TileValue& x, const std::vector<TileValue>& spent,
                               const std::string& destination) {
    const auto work = scratch(x.spread);
    const auto narrow = fmt::format("{}.ReinterpretCast<{}>()", work.text, ascend_type(type));
    cast_to(type, narrow, x);
    for (const auto& value : spent) release(value);
    auto result = destination.empty() ? scratch(x.spread) : TileValue{destination, x.spread};
    cast_from(type, result, narrow);
    release(work);
    return result;
}

TileValue VectorCalls::apply(Op op, std::vector<TileValue> operands, std::vector<TileValue> spent,
                             const std::string& destination) {
    auto& x = operands;
    auto spread = Spread::Number;
    std::vector<std::string> texts;
    for (const auto& operand : x) {
        spread = spread | operand.spread;
        texts.push_back(operand.text);
    }
    if (spread == Spread::Number) {
        code_.line("const float number{} = {};", numbers_, arithmetic_.spell(op, texts));
        return {fmt::format("number{}", numbers_++)};
    }
    if (op == Op::RoundToFloat16 || op == Op::RoundToBFloat16)
        return rounded(op == Op::RoundToFloat16 ? DType::Float16 : DType::BFloat16, x[0], spent, destination);
    if (commutes(op) && !x[0].is_tensor()) std::swap(x[0], x[1]);
    for (std::size_t i = 0; i < x.size(); ++i) {
        const bool may_be_number =
            is_choice(op) ? i % 2 == 1 : spread == Spread::Whole || (i == 1 && op != Op::Divide);
        if (is_high_level(op) || (x[i].is_tensor() ? is_choice(op) : !may_be_number))
            x[i] = widened(x[i], spread, spent);
    }
    const auto release_spent = [&] {
        for (const auto& value : std::exchange(spent, {})) release(value);
    };
    if (!is_high_level(op)) release_spent();
    auto result = destination.empty() ? scratch(spread) : TileValue{destination, spread};
    uses_mask_ |= is_choice(op) || op == Op::Remainder;
    if (is_choice(op)) {
        write_choice(op, result, x);
    } else if (is_high_level(op)) {
        write_function(op, result, x, spent);
    } else if (x.size() == 2) {
        write_binary(op, result, x[0], x[1]);
    } else if (gives_whole_number(op)) {
        code_.line("Cast({}, {}, RoundMode::CAST_{}, {});", result.text, x[0].text,
                   op == Op::Floor   ? "FLOOR"
                   : op == Op::Round ? "RINT"
                                     : "TRUNC",
                   count_of(spread));
    } else {
        code_.line("{}({}, {}, {});", call_name(op), result.text, x[0].text, count_of(spread));
    }
    release_spent();
    return result;
}

void VectorCalls::cast_by_half(std::string_view helper, const std::string& to, const std::string& from,
                               Spread spread) {
    arithmetic_.need("ascend/casts.h");
    const auto work = scratch(spread);
    code_.line("{}({}, {}, {}, {});", helper, to, from, work.text, count_of(spread));
    release(work);
}

void VectorCalls::cast_from(DType type, const TileValue& to, const std::string& from) {
    if (element_bytes(type) == 1) return cast_by_half("widen", to.text, from, to.spread);
    code_.line("Cast({}, {}, RoundMode::CAST_{}, {});", to.text, from,
               element_bytes(type) == 2 ? "NONE" : "RINT", count_of(to.spread));
}

void VectorCalls::cast_to(DType type, const std::string& to, const TileValue& from) {
    if (type == DType::Float32) return assign({to, from.spread}, from);
    if (element_bytes(type) == 1) return cast_by_half("narrow", to, from.text, from.spread);
    code_.line("Cast({}, {}, RoundMode::CAST_RINT, {});", to, from.text, count_of(from.spread));
}

}  // namespace evokernel::compiler::ascend
