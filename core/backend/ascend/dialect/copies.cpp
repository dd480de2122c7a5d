#include "core/backend/ascend/dialect/copies.h"

#include <algorithm>

namespace evokernel::compiler::ascend {
namespace {

constexpr std::string_view kTurnedSpan = "Span{width, lines, kLines}";

std::string viewed_as(DType type, const std::string& tensor) {
    return type == DType::Float32 ? tensor
                                  : fmt::format("{}.ReinterpretCast<{}>()", tensor, ascend_type(type));
}

/// A table's lines start on whole blocks.
std::int64_t table_pitch(const Access& load) { return round_up(load.lookups.front().extent.fixed(), 8); }

}  // namespace

void TileCopies::request(const Stage& stage, const Access& load) {
    const auto footprint = layout_.load(stage, load);
    Room room(footprint.spread, footprint.staged_bytes());
    if (footprint.route == Route::Table) {
        request(stage, load.lookups.front().index);
        (footprint.stride == 0 ? room.bytes.front() : room.bytes.back()) = table_pitch(load) * 4;
    } else if (footprint.staged_bytes() == 0) {
        return;
    }
    if (std::ranges::count(staged_, load, &Staged::load) > 0) return;
    if (staged_.empty()) {
        batches_.emplace_back();
        code_.line("auto batch{} = inbound.AllocTensor<uint8_t>();", batches_.size());
    }
    staged_.push_back({load, fmt::format("{}_tile{}", layout_.plan.buffers[load.buffer].name, ++tiles_)});
    code_.line("const auto {} = batch{}[{}].ReinterpretCast<{}>();", staged_.back().name, batches_.size(),
               batches_.back().text(), ascend_type(footprint.type));
    batches_.back() += room;
    write_copy_in(stage, load, staged_.back().name);
}

void TileCopies::write_copy_in(const Stage& stage, const Access& load, const std::string& name) {
    const auto [spread, route, type, stride, along] = layout_.load(stage, load);
    const std::string span(span_of(spread));
    const auto copy = [&](const Access& start, const Size& between, const std::string& lines) {
        code_.call("copy_in", {name, tensor(load), place(start), between.text(), lines}, ";");
    };
    if (route == Route::Lines) {
        copy(load, stride, span);
    } else if (route == Route::Turned) {
        copy(load, along, std::string(kTurnedSpan));
    } else if (route == Route::Spaced) {
        auto start = load;
        if (along < 0) start.offset += along * (variable(spread == Spread::Column ? "lines" : "width") - 1);
        copy(start, stride, fmt::format("spaced({}, {})", span, along.magnitude()));
    } else if (route == Route::Table) {
        copy({load.buffer, load.offset, load.strides}, stride,
             fmt::format("Span{{{}, {}, {}}}", stride == 0 ? "1" : "lines", load.lookups.front().extent,
                         table_pitch(load)));
    } else if (route == Route::Singly) {
        arithmetic_.need("ascend/singly.h");
        code_.call("copy_singly_in", {name, tensor(load), place(load), stride.text(), along.text(), span},
                   ";");
    } else {
        code_.open("for (int32_t line = 0; line < lines; ++line)");
        code_.call(
            "copy_in",
            {name + "[line * span.pitch]", tensor(load),
             place(moved_along(load, layout_.line_axis(stage), variable("line"))), "0", "one_line(width)"},
            ";");
        code_.close();
    }
}

void TileCopies::arrive() {
    if (!staged_.empty()) code_.line("hand_over(inbound, batch{});", batches_.size());
}

void TileCopies::free_batch() {
    for (const auto& tile : staged_) calls_.give_back(tile.name);
    if (!std::exchange(staged_, {}).empty()) code_.line("inbound.FreeTensor(batch{});", batches_.size());
}

bool TileCopies::holds(const TileValue& value) const {
    return std::ranges::count(staged_, value.text, &Staged::name) > 0;
}

const std::string& TileCopies::staged(const Access& load) const {
    return std::ranges::find(staged_, load, &Staged::load)->name;
}

TileValue TileCopies::fetch(const Stage& stage, const Access& load) {
    const auto footprint = layout_.load(stage, load);
    switch (footprint.route) {
        case Route::Number: return {number(load)};
        case Route::Counted: return counted(stage, load);
        case Route::Turned: return turned(footprint, staged(load));
        case Route::Spaced:
        case Route::Singly: return picked(footprint, staged(load));
        case Route::Table: return looked_up(stage, load);
        case Route::Scalar: return filled_by_scalars(stage, load);
        default: return as_floats(footprint, staged(load));
    }
}

TileValue TileCopies::as_floats(const Footprint& footprint, const std::string& name) {
    if (footprint.type == DType::Float32) return {name, footprint.spread};
    auto floats = calls_.scratch(footprint.spread);
    calls_.cast_from(footprint.type, floats, name);
    return floats;
}

TileValue TileCopies::counted(const Stage& stage, const Access& load) {
    TileValue sum{fmt::format("float({})", place(load))};
    for (const auto& [axis, spread] : {std::pair(layout_.line_axis(stage), Spread::Column),
                                       std::pair(layout_.lane_axis(stage), Spread::Line)}) {
        if (!axis || load.strides[*axis] == 0) continue;
        auto positions = calls_.scratch(spread);
        code_.line("CreateVecIndex({}, 0.0f, {});", positions.text, count_of(spread));
        if (load.strides[*axis] != 1)
            positions = calls_.apply(Op::Multiply,
                                     {positions, {fmt::format("float({})", load.strides[*axis].text())}},
                                     {positions});
        sum = calls_.apply(Op::Add, {positions, sum}, {positions, sum});
    }
    return sum;
}

TileValue TileCopies::turned(const Footprint& footprint, const std::string& name) {
    arithmetic_.need("ascend/turn.h");
    turns_ = true;
    auto result = calls_.scratch(Spread::Whole);
    const bool casts = footprint.type != DType::Float32;
    if (casts) {
        code_.open("/* {} as floats */", name);
        code_.line("const int32_t count = width * kLines;");
    }
    const auto floats = as_floats(footprint, name);
    if (casts) code_.close();
    code_.line("turn({}, span.pitch, {}, {});", result.text, floats.text, kTurnedSpan);
    calls_.release(floats);
    return result;
}

TileValue TileCopies::picked(const Footprint& footprint, const std::string& name) {
    arithmetic_.need("ascend/spaced.h");
    const auto bytes = footprint.staged_bytes();
    const auto table =
        calls_
            .lasting(fmt::format("every_{}_bytes_of_{}", bytes, count_of(footprint.spread)), footprint.spread)
            .text;
    offset_tables_[table] = bytes;
    auto kept = calls_.scratch(footprint.spread);
    const auto elements = viewed_as(footprint.type, kept.text);
    if (footprint.step > 0) {
        code_.line("pick({}, {}, {}, {});", elements, name, table, span_of(footprint.spread));
    } else {
        const auto work = calls_.scratch(footprint.spread == Spread::Column ? Spread::Column : Spread::Line);
        code_.line("pick_backwards({}, {}, {}, {}, {}, {});", elements, name, table, bytes, work.text,
                   span_of(footprint.spread));
        calls_.release(work);
    }
    auto floats = as_floats(footprint, elements);
    if (floats.text != kept.text) calls_.release(kept);
    return floats;
}

TileValue TileCopies::looked_up(const Stage& stage, const Access& load) {
    arithmetic_.need("ascend/look_up.h");
    const auto footprint = layout_.load(stage, load);
    auto places = fetch(stage, load.lookups.front().index);
    if (const auto& lookup = load.lookups.front(); lookup.kind == Index::FromEitherEnd) {
        auto turn = calls_.apply(Op::Minimum, {places, {"0.0f"}}, {});
        turn = calls_.apply(Op::Maximum, {turn, {"-1.0f"}}, {turn});
        turn = calls_.apply(Op::Multiply, {turn, {float_literal(-lookup.extent.fixed())}}, {turn});
        places = calls_.apply(Op::Add, {places, turn}, {places, turn});
    }
    auto size = std::to_string(table_pitch(load));
    if (footprint.stride != 0) {
        const auto starts = calls_.scratch(Spread::Column);
        code_.line("CreateVecIndex({}, 0.0f, lines);", starts.text);
        code_.line("Muls({0}, {0}, {1}.0f, lines);", starts.text, size);
        places = calls_.apply(Op::Add, {places, starts}, {places, starts});
        size += " * lines";
    }
    auto result = calls_.scratch(places.spread);
    const auto work = calls_.scratch(places.spread);
    code_.line("look_up({}, {}, {}, {}, {}, {});", result.text, staged(load), size, places.text, work.text,
               count_of(places.spread));
    calls_.release(work);
    calls_.release(places);
    return result;
}

TileValue TileCopies::filled_by_scalars(const Stage& stage, const Access& load) {
    const auto spread = layout_.load(stage, load).spread;
    auto result = calls_.scratch(spread);
    auto element = load;
    if (spread != Spread::Line) {
        code_.open("for (int32_t line = 0; line < lines; ++line)");
        element = moved_along(element, layout_.line_axis(stage), variable("line"));
    }
    if (spread != Spread::Column) {
        code_.open("for (int32_t lane = 0; lane < width; ++lane)");
        element = moved_along(element, layout_.lane_axis(stage), variable("lane"));
    }
    code_.call(result.text + ".SetValue",
               {spread == Spread::Whole  ? "line * span.pitch + lane"
                : spread == Spread::Line ? "lane"
                                         : "line",
                number(element)},
               ";");
    code_.close_blocks(spread == Spread::Whole ? 2 : 1);
    return result;
}

std::string TileCopies::take_result(const Stage& stage) {
    const auto footprint = layout_.store(stage);
    results_.emplace_back(footprint.spread, footprint.staged_bytes());
    code_.line("auto result{} = outbound.AllocTensor<{}>();", results_.size(), ascend_type(footprint.type));
    return fmt::format("result{}", results_.size());
}

void TileCopies::store(const Stage& stage, const TileValue& value, std::string result) {
    const auto [spread, route, type, stride, along] = layout_.store(stage);
    if (result.empty()) result = take_result(stage);
    std::vector<TileValue> spent;
    if (route <= Route::Listed && type == DType::Float32) {
        calls_.assign({result, spread}, value);
    } else if (route == Route::Lines) {
        calls_.cast_to(type, result, calls_.widened(value, spread, spent));
    } else if (route == Route::Turned) {
        arithmetic_.need("ascend/turn.h");
        turns_ = true;
        const auto whole = calls_.widened(value, spread, spent);
        if (type != DType::Float32) spent.push_back(calls_.scratch(spread));
        code_.line("turn({}, kLines, {}, span);", type == DType::Float32 ? result : spent.back().text,
                   whole.text);
        if (type != DType::Float32) {
            code_.open("/* {} from floats */", result);
            code_.line("const int32_t count = width * kLines;");
            calls_.cast_to(type, result, spent.back());
            code_.close();
        }
    } else {
        arithmetic_.need("ascend/singly.h");
        const auto whole = calls_.widened(value, spread, spent);
        spent.push_back(calls_.scratch(spread));
        calls_.cast_to(type, viewed_as(type, spent.back().text), whole);
        code_.line("fill_blocks({}, {}, {});", result, viewed_as(type, spent.back().text), count_of(spread));
    }
    for (const auto& tensor : spent) calls_.release(tensor);

    code_.line("hand_over(outbound, {});", result);
    write_copy_out(stage, result);
    code_.line("outbound.FreeTensor({});", result);
}

void TileCopies::write_copy_out(const Stage& stage, const std::string& name) {
    const auto [spread, route, type, stride, along] = layout_.store(stage);
    const auto to = tensor(stage.store);
    const std::string span(span_of(spread));
    if (route == Route::Lines) {
        code_.call("copy_out", {to, place(stage.store), stride.text(), name, span}, ";");
    } else if (route == Route::Turned) {
        code_.call("copy_out", {to, place(stage.store), along.text(), name, std::string(kTurnedSpan)}, ";");
    } else if (route == Route::Singly) {
        code_.call("copy_singly_out", {to, place(stage.store), stride.text(), along.text(), name, span}, ";");
    } else {
        code_.line("SetAtomicAdd<float>();");
        code_.open("for (int32_t line = 0; line < lines; ++line)");
        code_.call("copy_out",
                   {to, place(moved_along(stage.store, layout_.line_axis(stage), variable("line"))), "0",
                    name + "[line * span.pitch]", "one_line(width)"},
                   ";");
        code_.close();
        code_.line("SetAtomicNone();");
    }
}

}  // namespace evokernel::compiler::ascend
