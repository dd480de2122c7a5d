#include "core/backend/ascend/dialect/pass_writer.h"

#include <algorithm>

namespace evokernel::compiler::ascend {
namespace {

using Walk = Layout::Walk;
using Kind = Pass::Kind;

constexpr std::int64_t kLongLine = 256;

Room largest(const std::vector<Room>& rooms) {
    Room most;
    for (const auto& room : rooms)
        std::ranges::transform(most.bytes, room.bytes, most.bytes.begin(),
                               [](auto a, auto b) { return std::max(a, b); });
    return most;
}

bool uses(const Pass::Node& user, std::size_t position) {
    return std::ranges::count(user.instruction.operands, position) > 0;
}

}  // namespace

PassWriter::PassWriter(const Layout& layout, int buffers, Helpers& helpers, AscendKernel& kernel)
    : layout_(layout),
      buffers_(buffers),
      arithmetic_(helpers, false),
      calls_(code_, arithmetic_),
      copies_(layout, kernel, code_, calls_, arithmetic_) {
    arithmetic_.need("ascend/tiles.h");
}

TileValue PassWriter::held(BufferId buffer) {
    if (const auto found = places_.find(buffer); found != places_.end()) return found->second;
    return calls_.lasting(row_variable(layout_.plan.buffers[buffer]), layout_.row_spread());
}

TileValue PassWriter::carried(const Stage& stage) {
    return calls_.lasting(row_variable(layout_.plan.buffers[stage.store.buffer]) + "_total",
                          layout_.row_spread());
}

Room PassWriter::room() const {
    Room room(Spread::Whole, has_choices() ? 1 : 0);
    for (const auto& tensor : calls_.tensors()) room += tensor.room;
    for (int i = 0; i < buffers_; ++i) (room += largest(copies_.batches())) += largest(copies_.results());
    return room;
}

void PassWriter::declare_capacities(Code& sizes, std::string_view elements) {
    sizes.line(
        "// How many elements a tensor has room for. Tiles an odd number of repeats apart use different "
        "banks.");
    sizes.line("constexpr int32_t kTile = (({} + 63) / 64 | 1) * 64;", elements);
    sizes.line("constexpr int32_t kLine = (kWidth + 63) / 64 * 64, kColumn = (kLines + 63) / 64 * 64;");
}

void PassWriter::declare_tensors(Code& body, std::string_view gaps) {
    Code clearing;
    const auto queue = [&](std::string_view position, std::string_view name, const std::vector<Room>& rooms) {
        if (rooms.empty()) return;
        body.line("TQue<TPosition::{}, 1> {};", position, name);
        body.line("pipe.InitBuffer({}, kBuffers, {});", name, largest(rooms).text());
        clearing.line("clear_queue<kBuffers>({});", name);
    };
    queue("VECIN", "inbound", copies_.batches());
    if (works_in_result_) {
        body.line("TBuf<TPosition::VECCALC> spacer;  // puts a tile and its result in different banks");
        body.line("pipe.InitBuffer(spacer, 256);");
    }
    queue("VECOUT", "outbound", copies_.results());
    auto tensors = calls_.tensors();
    // Tiles that lie side by side are read from different banks.
    std::ranges::stable_sort(tensors, std::greater{}, &VectorCalls::Tensor::spread);
    if (const auto count = tensors.size() + (has_choices() ? 1 : 0); count > 0)
        body.line("TBuf<TPosition::VECCALC> buffers[{}];", count);
    for (const auto& tensor : tensors) {
        body.line("const Tile {} = reserve<float>(pipe, buffers[{}], {});", tensor.name,
                  &tensor - tensors.data(), tensor.elements);
        if (tensor.spread != Spread::Column) clearing.line("clear({});", tensor.name);
    }
    if (has_choices())
        body.line("const auto mask = reserve<uint8_t>(pipe, buffers[{}], kTile / 8 + 32);", tensors.size());
    if (!gaps.empty()) {
        arithmetic_.need("ascend/clear.h");
        body.open("if constexpr ({})", gaps);
        body.append(clearing);
        body.line("PipeBarrier<PIPE_ALL>();");
        body.close();
    }
    for (const auto& [table, bytes] : copies_.offset_tables())
        body.line("fill_offsets({}, {});", table, bytes);
}

const TileValue* PassWriter::shared(const Pass::Node& node) const {
    const auto found =
        std::ranges::find(shared_, node.instruction.access, &std::pair<Access, TileValue>::first);
    return found == shared_.end() ? nullptr : &found->second;
}

bool PassWriter::is_copied_in(const Pass::Node& node) const {
    return node.instruction.op == Op::Load && !layout_.is_held(node.instruction.access) &&
           shared(node) == nullptr;
}

void PassWriter::write(const Pass& pass, bool compensates) {
    hidden_.clear();
    // Every copy starts before any arithmetic, so that those of the next tile overlap it.
    std::size_t last_use_of_batch = 0;
    for (const auto& node : pass.nodes) {
        if (!is_copied_in(node)) continue;
        copies_.request(*node.stage, node.instruction.access);
        last_use_of_batch = static_cast<std::size_t>(&node - pass.nodes.data());
    }
    copies_.arrive();
    std::vector<TileValue> values;
    const auto last_result = borrow_result(pass);
    std::string result;
    for (const auto& node : pass.nodes) {
        std::vector<TileValue> operands;
        std::vector<TileValue> spent;
        auto spread = Spread::Number;
        for (const auto operand : node.instruction.operands) {
            operands.push_back(values[operand]);
            spread = spread | values[operand].spread;
            if (pass.nodes[operand].last_use == values.size()) spent.push_back(values[operand]);
        }
        if (node.kind == Kind::Finish) {
            if (&node == &pass.nodes.back() && result.empty()) result = last_result;
            finish_stage(pass, node, operands.front(), std::exchange(result, ""));
            for (const auto& value : spent) calls_.release(value);
            values.emplace_back();
        } else if (node.kind == Kind::Accumulate) {
            values.push_back(accumulate(node, operands.front(), spent, pass.loops));
            if (auto& sums = values.back(); node.stage->kind == StageKind::Scan && compensates)
                sums = calls_.apply(Op::Add, {sums, carried(*node.stage)}, {sums});
        } else {
            if (fills_result(pass, values.size(), spread))
                result = last_result.empty() ? copies_.take_result(*node.stage) : last_result;
            values.push_back(compute(node, operands, spent,
                                     result.empty() ? place_for(pass, values.size(), spread) : result));
        }
        if (copies_.holds(values.back())) last_use_of_batch = std::max(last_use_of_batch, node.last_use);
        if (values.size() > last_use_of_batch) copies_.free_batch();
    }
    calls_.give_back(last_result);
}

/// Takes a pass's only result at its start, to be scratch until the last operation fills it.
std::string PassWriter::borrow_result(const Pass& pass) {
    const auto is_stored = [&](const Stage& stage) { return layout_.is_stored(stage); };
    const auto& last = pass.nodes.back();
    if (!works_in_queues() || last.kind != Kind::Finish || !last.stage->is_map() || !is_stored(*last.stage) ||
        std::ranges::count_if(pass.stages, is_stored) > 1 ||
        is_high_level(pass.nodes[last.instruction.operands.front()].instruction.op) ||
        !is_stored_as_it_is(*last.stage, Spread::Whole))
        return "";
    auto result = copies_.take_result(*last.stage);
    calls_.borrow(result);
    calls_.release({result});
    works_in_result_ = true;
    return result;
}

bool PassWriter::is_stored_as_it_is(const Stage& stage, Spread spread) const {
    const auto footprint = layout_.store(stage);
    return footprint.spread == spread && footprint.route == Route::Lines && footprint.type == DType::Float32;
}

/// Whether a node's value is only copied out, just as it is.
bool PassWriter::fills_result(const Pass& pass, std::size_t position, Spread spread) const {
    const auto& node = pass.nodes[position];
    return node.last_use == position + 1 && pass.nodes[node.last_use].kind == Kind::Finish &&
           layout_.is_stored(*node.stage) && is_stored_as_it_is(*node.stage, spread);
}

/// The buffer in whose place a stage's result is wanted after the pass, if it is.
std::optional<BufferId> PassWriter::lasts_in(const Pass& pass, const Stage& stage) const {
    const auto own = stage.store.buffer;
    if (const auto old = layout_.plan.buffers[own].overwrites; old && places_.contains(*old)) return old;
    if (places_.contains(own)) return own;
    if (!places_.empty() || !nest_.gives_row_value(stage)) return std::nullopt;
    const auto later = std::span(&pass.stages.back() + 1, &nest_.stages.back() + 1);
    return std::ranges::any_of(later, [&](const Stage& other) { return other.reads(own); })
               ? std::optional(own)
               : std::nullopt;
}

/// A value that is to be placed is made there at once, and so is what it alone is made of, unless what lay
/// there is still wanted.
std::string PassWriter::place_for(const Pass& pass, std::size_t position, Spread spread) const {
    const auto& nodes = pass.nodes;
    const auto& node = nodes[position];
    if (places_.empty() || node.kind != Kind::Compute || is_high_level(node.instruction.op)) return "";
    const auto is_free = [&](const std::string& place) {
        return std::ranges::none_of(nodes, [&](const Pass::Node& other) {
            const auto found = places_.find(other.instruction.access.buffer);
            return other.instruction.op == Op::Load && found != places_.end() &&
                   found->second.text == place && other.last_use > position;
        });
    };
    for (const auto& user : nodes) {
        const auto buffer =
            user.kind == Kind::Finish && uses(user, position) ? lasts_in(pass, *user.stage) : std::nullopt;
        if (!buffer) continue;
        const auto& place = places_.at(*buffer);
        if (place.spread == spread && is_free(place.text)) return place.text;
    }
    const auto& user = nodes[node.last_use];
    if (spread != Spread::Whole || node.last_use <= position ||
        user.instruction.operands.front() != position || is_choice(user.instruction.op) ||
        std::ranges::count_if(nodes, [&](const Pass::Node& other) {
            return other.kind != Kind::Finish && uses(other, position);
        }) != 1)
        return "";
    auto place = place_for(pass, node.last_use, spread);
    return !place.empty() && is_free(place) ? place : "";
}

TileValue PassWriter::compute(const Pass::Node& node, const std::vector<TileValue>& x,
                              const std::vector<TileValue>& spent, const std::string& destination) {
    const auto op = node.instruction.op;
    if (op == Op::Constant) return {float_literal(node.instruction.constant)};
    if (op != Op::Load) return calls_.apply(op, x, spent, destination);
    if (!is_copied_in(node))
        return shared(node) != nullptr ? *shared(node) : held(node.instruction.access.buffer);
    auto value = copies_.fetch(*node.stage, node.instruction.access);
    if (works_in_queues() && value.spread == Spread::Whole && copies_.holds(value) &&
        !calls_.is_scratch(value))
        calls_.borrow(value.text);
    return value;
}

/// The operand of `user` as a whole tile, with `hidden` in the lanes that must not count.
TileValue PassWriter::whole(const Pass::Node& user, const TileValue& value, Number hidden,
                            std::vector<TileValue>& spent) {
    auto tile = calls_.widened(value, Spread::Whole, spent);
    if (!hides_) return tile;
    const auto [known, is_new] = hidden_.emplace(user.instruction.operands.front(), hidden);
    if (is_new || std::exchange(known->second, hidden) != hidden || tile.text != value.text)
        code_.line("visible.hide_rest({}, {});", tile.text, float_literal(hidden));
    return tile;
}

TileValue PassWriter::accumulate(const Pass::Node& node, TileValue value, std::vector<TileValue> spent,
                                 bool loops) {
    const auto& stage = *node.stage;
    const auto by = call_name(combining(stage.reduction));
    if (layout_.walk != Walk::Across) {
        const bool scans = stage.kind == StageKind::Scan;
        const auto tile = whole(node, value, identity_of(stage.reduction), spent);
        value = calls_.scratch(scans ? Spread::Whole : layout_.row_spread());
        const bool has_long_lines = layout_.walk == Walk::Along && layout_.lane_count(stage) >= kLongLine;
        const bool folds_in_place = !scans && layout_.walk == Walk::Down && calls_.is_scratch(tile) &&
                                    std::ranges::count(spent, tile.text, &TileValue::text) > 0;
        spent.push_back(folds_in_place   ? tile
                        : hides_         ? calls_.scratch(Spread::Column)
                        : has_long_lines ? calls_.partial_results()
                                         : calls_.scratch(Spread::Whole));
        arithmetic_.need(scans                         ? "ascend/scan.h"
                         : layout_.walk == Walk::Along ? "ascend/reduce.h"
                                                       : "ascend/fold.h");
        if (scans)
            code_.line("scan_down<By::{}>({}, {}, {}, {}, span);", by, value.text, tile.text,
                       held(stage.store.buffer).text, spent.back().text);
        else
            code_.line("reduce_{}<By::{}>({}, {}, {}, span);", layout_.walk == Walk::Along ? "along" : "down",
                       by, value.text, tile.text, spent.back().text);
        for (const auto& tensor : std::exchange(spent, {value})) calls_.release(tensor);
        if (scans || !loops) return value;
    }
    const auto running = held(stage.store.buffer);
    return calls_.apply(combining(stage.reduction), {running, value}, spent, running.text);
}

void PassWriter::finish_stage(const Pass& pass, const Pass::Node& node, TileValue value,
                              const std::string& result) {
    const auto& stage = *node.stage;
    if (const auto buffer = lasts_in(pass, stage)) calls_.assign(held(*buffer), value);
    if (!layout_.is_stored(stage)) return;
    std::vector<TileValue> spent;
    if (hides_) value = whole(node, value, 0, spent);
    copies_.store(stage, value, result);
    for (const auto& tensor : spent) calls_.release(tensor);
}

}  // namespace evokernel::compiler::ascend
