#include <algorithm>

#include "core/backend/ascend/emit/copies.h"
#include "core/backend/ascend/emit/pass.h"
#include "core/backend/ascend/emit/tiling.h"

namespace evokernel::compiler {
namespace {

using Walk = Layout::Walk;
using Kind = Pass::Kind;

constexpr std::int64_t kLongLine = 256;

bool needs_mask(const Step& step) {
    return std::ranges::any_of(
        linearise(step.value), [](Op op) { return is_choice(op) || op == Op::Remainder; }, &Instruction::op);
}

/// The steps whose running sums would take too many tiles of this size.
std::set<const Step*> long_sums_of(const Layout& layout, const TileSize& size) {
    std::set<const Step*> steps;
    const auto piece = layout.walk == Walk::Across ? 1 : layout.walk == Walk::Along ? size.pitch : size.lines;
    for (const auto& step : layout.nest.steps) {
        const auto length = step.extents.back().largest();
        if (!layout.keeps_rows && drifts(step, step.terms().largest() / length * divide_up(length, piece)))
            steps.insert(&step);
    }
    return steps;
}

/// Writes a nest in one layout, for tiles of a size that is chosen afterwards.
class TileWriter {
public:
    /// The `long_sums` are carried over now and then, so that they do not drift.
    TileWriter(const Layout& layout, std::int64_t buffers, std::set<const Step*> long_sums,
               Arithmetic& arithmetic)
        : layout_(layout),
          nest_(layout.nest),
          buffers_(buffers),
          long_sums_(std::move(long_sums)),
          arithmetic_(arithmetic),
          calls_(code_, arithmetic),
          copies_(layout, kernel_, code_, calls_, arithmetic) {
        arithmetic.need("ascend/tiles.h");
        const auto passes = passes_of(layout);
        if (layout.keeps_rows && layout.walk == Walk::Along) load_what_rows_share(passes.front());
        prologue_ = std::exchange(code_, {});
        if (layout.walk != Walk::Down) name_length("lines", nest_.steps.front(), layout.line_row);
        if (layout.walk != Walk::Along) name_length("width", nest_.steps.front(), layout.lane_row);
        if (layout.keeps_rows)
            code_.line("const int32_t {} = {};", layout.walk == Walk::Along ? "width" : "lines",
                       row_length());
        if (layout.keeps_rows || layout.walk == Walk::Across) name_span();
        for (const auto& pass : passes) pass.loops ? write_loops(pass) : write_pass(pass);
    }

    Room room() const {
        Room room(Spread::Whole, has_choices() ? 1 : 0);
        for (const auto& tensor : calls_.tensors()) room += tensor.room;
        for (std::int64_t i = 0; i < buffers_; ++i)
            (room += largest(copies_.batches())) += largest(copies_.results());
        return room;
    }

    AscendKernel finish(const TileSize& size, bool clears, std::int64_t cores) && {
        constexpr std::array kWalks{"", "; a line is a row", "; a lane is a row"};
        kernel_.summary = fmt::format("On the vector cores, in tiles of {} x {}{}{}.", size.lines, size.pitch,
                                      kWalks.at(static_cast<std::size_t>(layout_.walk)),
                                      layout_.keeps_rows ? ", copied in once" : "");
        auto& body = kernel_.body;
        body.line("constexpr int32_t kLines = {}, kPitch = {}, kBuffers = {};", size.lines, size.pitch,
                  buffers_);
        body.line(
            "constexpr int32_t kTile = {}, kLine = {}, kColumn = {};  // elements that a tensor has room for",
            size.capacity(Spread::Whole), size.capacity(Spread::Line), size.capacity(Spread::Column));
        declare_tensors(clears);
        if (layout_.keeps_rows) body.line("constexpr int64_t j0 = 0;");
        if (!prologue_.text().empty()) body.append(prologue_);
        std::vector<SharedAxis> axes;
        axes.reserve(nest_.rows.size());
        for (std::size_t row = 0; row < nest_.rows.size(); ++row) {
            axes.push_back({index_name(nest_, row), nest_.rows[row],
                            row == layout_.line_row   ? size.lines
                            : row == layout_.lane_row ? size.pitch
                                                      : 1,
                            row == layout_.line_row ? "kLines" : "kPitch"});
        }
        open_parts(kernel_, axes, cores);
        body.append(code_);
        body.close();
        return std::move(kernel_);
    }

private:
    static Room largest(const std::vector<Room>& rooms) {
        Room most;
        for (const auto& room : rooms)
            std::ranges::transform(most.bytes, room.bytes, most.bytes.begin(),
                                   [](auto a, auto b) { return std::max(a, b); });
        return most;
    }

    bool has_choices() const { return std::ranges::any_of(nest_.steps, needs_mask); }

    std::string row_length() const {
        return std::ranges::find_if(nest_.steps, [&](const Step& step) { return nest_.has_own_axes(step); })
            ->extents.back()
            .text();
    }

    void declare_tensors(bool clears) {
        auto& body = kernel_.body;
        if (clears) arithmetic_.need("ascend/clear.h");
        body.line("TPipe pipe;");
        const auto queue = [&](std::string_view position, std::string_view name,
                               const std::vector<Room>& rooms) {
            if (rooms.empty()) return;
            body.line("TQue<TPosition::{}, 1> {};", position, name);
            body.line("pipe.InitBuffer({}, kBuffers, {});", name, largest(rooms).text());
            if (clears) body.line("clear_queue<kBuffers>({});", name);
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
            if (clears && tensor.spread != Spread::Column) body.line("clear({});", tensor.name);
        }
        if (has_choices())
            body.line("const auto mask = reserve<uint8_t>(pipe, buffers[{}], kTile / 8 + 32);",
                      tensors.size());
        for (const auto& [table, bytes] : copies_.offset_tables())
            body.line("fill_offsets({}, {});", table, bytes);
        if (clears) body.line("PipeBarrier<PIPE_ALL>();");
    }

    void name_length(std::string_view name, const Step& step, std::optional<std::size_t> axis) {
        code_.line("const int32_t {} = {};", name,
                   axis ? fmt::format("least({}, {} - {})", name == "lines" ? "kLines" : "kPitch",
                                      step.extents[*axis], index_name(nest_, *axis))
                        : "1");
    }
    void name_span() {
        code_.line("const Span span{{lines, width, kPitch}};");
        code_.line("const int32_t count = span.count();");
    }

    /// A norm's weights, for one, are the same for every row, so they are copied in before the first.
    void load_what_rows_share(const Pass& pass) {
        for (const auto& node : pass.nodes) {
            const auto& load = node.instruction.access;
            const auto varies = [&](std::size_t row) { return load.varies_along(row); };
            if (node.instruction.op != Op::Load || !load.lookups.empty() ||
                std::ranges::any_of(axis_range(0, nest_.rows.size()), varies))
                continue;

            if (layout_.load(*node.step, load).spread != Spread::Line) continue;
            const auto name =
                fmt::format("{}_line{}", layout_.plan.buffers[load.buffer].name, shared_.size());
            code_.open("/* {}, for every row */", name);
            code_.line("const int32_t width = {};", row_length());
            copies_.request(*node.step, load);
            copies_.arrive();
            const auto value = copies_.fetch(*node.step, load);
            calls_.assign(shared_[&node] = calls_.lasting(name, Spread::Line), value);
            calls_.release(value);
            copies_.free_batch();
            code_.close();
        }
    }

    TileValue row_value(BufferId buffer) {
        return calls_.lasting(row_variable(layout_.plan.buffers[buffer]), layout_.row_spread());
    }

    TileValue carried(const Step& step) {
        return calls_.lasting(row_variable(layout_.plan.buffers[step.store.buffer]) + "_total",
                              layout_.row_spread());
    }

    /// As resources/kernels/math/carry_over.h has it. A total that stays finite leaves an infinity behind.
    void write_carry(const Step& step) {
        const auto recent = row_value(step.store.buffer);
        const auto total = carried(step);
        code_.open("if (++{}_terms % kTermsBetweenCarries == 0)", total.text);
        auto moved = calls_.apply(Op::Add, {total, recent}, {});
        moved = calls_.apply(Op::Minimum, {moved, {"1e38f"}}, {moved});
        moved = calls_.apply(Op::Maximum, {moved, {"-1e38f"}}, {moved});
        calls_.apply(Op::Subtract, {moved, total}, {}, total.text);
        calls_.apply(Op::Subtract, {recent, total}, {}, recent.text);
        calls_.assign(total, moved);
        calls_.release(moved);
        code_.close();
    }

    void write_loops(const Pass& pass) {
        const auto& step = pass.steps.front();
        const auto last = step.extents.size() - 1;
        if (!step.is_map())
            calls_.assign(row_value(step.store.buffer), {float_literal(identity_of(step.reduction))});
        const bool carries = long_sums_.contains(&step);
        if (carries) {
            arithmetic_.need("math/carry_over.h");
            calls_.assign(carried(step), {"0.0f"});
            code_.line("uint32_t {}_terms = 0;", carried(step).text);
        }
        for (auto axis = nest_.rows.size(); axis <= last; ++axis) {
            if (axis < last || layout_.walk == Walk::Across) {
                code_.open_loop(index_name(nest_, axis), step.extents[axis]);
                continue;
            }
            const bool is_along = layout_.walk == Walk::Along;
            code_.open("for (int64_t {0} = 0; {0} < {1}; {0} += {2})", index_name(nest_, axis),
                       step.extents[axis].text(), is_along ? "kPitch" : "kLines");
            name_length(is_along ? "width" : "lines", step, axis);
            name_span();
        }
        write_pass(pass);
        if (carries) write_carry(step);
        code_.close_blocks(step.extents.size() - nest_.rows.size());
        if (carries && step.reduces()) {
            const auto sum = row_value(step.store.buffer);
            calls_.apply(Op::Add, {sum, carried(step)}, {}, sum.text);
        }
        if (step.reduces() && layout_.is_stored(step)) copies_.store(step, row_value(step.store.buffer));
        if (!step.reduces() && nest_.reads(step.store.buffer)) {
            arithmetic_.need("ascend/reread.h");
            code_.line("await_copies_out();");
        }
    }

    bool is_copied_in(const Pass::Node& node) const {
        return node.instruction.op == Op::Load && !layout_.is_held(node.instruction.access) &&
               !shared_.contains(&node);
    }

    void write_pass(const Pass& pass) {
        // Every copy starts before any arithmetic, so that those of the next tile overlap it.
        std::size_t last_use_of_batch = 0;
        for (const auto& node : pass.nodes) {
            if (!is_copied_in(node)) continue;
            copies_.request(*node.step, node.instruction.access);
            last_use_of_batch = static_cast<std::size_t>(&node - pass.nodes.data());
        }
        copies_.arrive();
        std::vector<TileValue> values;
        const auto last_result = borrow_result(pass);
        std::string result;
        for (const auto& node : pass.nodes) {
            std::vector<TileValue> operands;
            std::vector<TileValue> spent;
            for (const auto operand : node.instruction.operands) {
                operands.push_back(values[operand]);
                if (pass.nodes[operand].last_use == values.size()) spent.push_back(values[operand]);
            }
            if (node.kind == Kind::Finish) {
                if (&node == &pass.nodes.back() && result.empty()) result = last_result;
                finish_step(pass, *node.step, operands.front(), std::exchange(result, ""));
                for (const auto& value : spent) calls_.release(value);
                values.emplace_back();
            } else if (node.kind == Kind::Accumulate) {
                values.push_back(accumulate(*node.step, operands.front(), spent, pass.loops));
                if (auto& sums = values.back();
                    node.step->kind == StepKind::Scan && long_sums_.contains(node.step))
                    sums = calls_.apply(Op::Add, {sums, carried(*node.step)}, {sums});
            } else {
                if (fills_result(pass, values.size(), operands))
                    result = last_result.empty() ? copies_.take_result(*node.step) : last_result;
                values.push_back(compute(node, operands, spent, result));
            }
            if (copies_.holds(values.back())) last_use_of_batch = std::max(last_use_of_batch, node.last_use);
            if (values.size() > last_use_of_batch) copies_.free_batch();
        }
        calls_.give_back(last_result);
    }

    /// Working in the queues' own tiles leaves room for larger ones. With one buffer it would stall the
    /// copies.
    bool works_in_queues() const { return buffers_ > 1; }

    /// Takes a pass's only result at its start, to be scratch until the last operation fills it.
    std::string borrow_result(const Pass& pass) {
        const auto is_stored = [&](const Step& step) { return layout_.is_stored(step); };
        const auto& last = pass.nodes.back();
        if (!works_in_queues() || last.kind != Kind::Finish || !last.step->is_map() ||
            !is_stored(*last.step) || std::ranges::count_if(pass.steps, is_stored) > 1 ||
            is_high_level(pass.nodes[last.instruction.operands.front()].instruction.op) ||
            !is_stored_as_it_is(*last.step, Spread::Whole))
            return "";
        auto result = copies_.take_result(*last.step);
        calls_.borrow(result);
        calls_.release({result});
        works_in_result_ = true;
        return result;
    }

    bool is_stored_as_it_is(const Step& step, Spread spread) const {
        const auto footprint = layout_.store(step);
        return footprint.spread == spread && footprint.route == Route::Lines &&
               footprint.type == DType::Float32;
    }

    /// Whether a node's value is only copied out, just as it is.
    bool fills_result(const Pass& pass, std::size_t position, const std::vector<TileValue>& operands) const {
        const auto& node = pass.nodes[position];
        if (node.last_use != position + 1 || pass.nodes[node.last_use].kind != Kind::Finish ||
            !layout_.is_stored(*node.step))
            return false;
        auto spread = Spread::Number;
        for (const auto& operand : operands) spread = spread | operand.spread;
        return is_stored_as_it_is(*node.step, spread);
    }

    TileValue fetch(const Pass::Node& node) {
        auto value = copies_.fetch(*node.step, node.instruction.access);
        if (works_in_queues() && value.spread == Spread::Whole && copies_.holds(value) &&
            !calls_.is_scratch(value))
            calls_.borrow(value.text);
        return value;
    }

    TileValue compute(const Pass::Node& node, const std::vector<TileValue>& x,
                      const std::vector<TileValue>& spent, const std::string& destination) {
        const auto op = node.instruction.op;
        if (op == Op::Constant) return {float_literal(node.instruction.constant)};
        if (is_copied_in(node)) return fetch(node);
        if (op == Op::Load)
            return shared_.contains(&node) ? shared_.at(&node) : row_value(node.instruction.access.buffer);
        return calls_.apply(op, x, spent, destination);
    }

    TileValue accumulate(const Step& step, TileValue value, std::vector<TileValue> spent, bool loops) {
        const auto by = call_name(combining(step.reduction));
        if (layout_.walk != Walk::Across) {
            const bool scans = step.kind == StepKind::Scan;
            const auto whole = calls_.widened(value, Spread::Whole, spent);
            value = calls_.scratch(scans ? Spread::Whole : layout_.row_spread());
            const bool has_long_lines = layout_.walk == Walk::Along && layout_.lane_count(step) >= kLongLine;
            const bool folds_in_place = !scans && layout_.walk == Walk::Down && calls_.is_scratch(whole) &&
                                        std::ranges::count(spent, whole.text, &TileValue::text) > 0;
            spent.push_back(folds_in_place   ? whole
                            : has_long_lines ? calls_.partial_results()
                                             : calls_.scratch(Spread::Whole));
            arithmetic_.need(scans                         ? "ascend/scan.h"
                             : layout_.walk == Walk::Along ? "ascend/reduce.h"
                                                           : "ascend/fold.h");
            if (scans)
                code_.line("scan_down<By::{}>({}, {}, {}, {}, span);", by, value.text, whole.text,
                           row_value(step.store.buffer).text, spent.back().text);
            else
                code_.line("reduce_{}<By::{}>({}, {}, {}, span);",
                           layout_.walk == Walk::Along ? "along" : "down", by, value.text, whole.text,
                           spent.back().text);
            for (const auto& tensor : std::exchange(spent, {value})) calls_.release(tensor);
            if (scans || !loops) return value;
        }
        const auto running = row_value(step.store.buffer);
        return calls_.apply(combining(step.reduction), {running, value}, spent, running.text);
    }

    void finish_step(const Pass& pass, const Step& step, const TileValue& value, const std::string& result) {
        const auto later = std::span(&pass.steps.back() + 1, &nest_.steps.back() + 1);
        if (nest_.gives_row_value(step) &&
            std::ranges::any_of(later, [&](const Step& other) { return other.reads(step.store.buffer); }))
            calls_.assign(row_value(step.store.buffer), value);
        if (layout_.is_stored(step)) copies_.store(step, value, result);
    }

    const Layout& layout_;
    const Nest& nest_;
    std::int64_t buffers_;
    std::set<const Step*> long_sums_;
    bool works_in_result_ = false;
    Arithmetic& arithmetic_;
    AscendKernel kernel_;
    Code prologue_;
    Code code_;
    VectorCalls calls_;
    TileCopies copies_;
    std::map<const Pass::Node*, TileValue> shared_;
};

}  // namespace

std::optional<AscendKernel> vector_kernel(const Plan& plan, const Nest& nest, const Knobs& knobs,
                                          const Hardware& hardware, Arithmetic& arithmetic) {
    const auto layouts = layouts_of(plan, nest, knobs);
    std::multimap<double, const Layout*> by_speed;
    for (const auto& layout : layouts) {
        const Tiling tiling(layout, knobs, hardware);
        if (const auto choice = tiling.choose(tiling.likely_room()))
            by_speed.emplace(choice->cycles, &layout);
    }
    for (const auto& [cycles, layout] : by_speed) {
        const Tiling tiling(*layout, knobs, hardware);
        for (std::set<const Step*> long_sums;;) {
            TileWriter writer(*layout, knobs.double_buffer != 0 ? 2 : 1, long_sums, arithmetic);
            const auto choice = tiling.choose(writer.room());
            if (!choice) break;
            const auto known = long_sums.size();
            long_sums.merge(long_sums_of(*layout, choice->size));
            if (long_sums.size() == known)
                return std::move(writer).finish(choice->size, tiling.has_gaps(choice->size),
                                                knobs.parallel != 0 ? hardware.cores : 1);
        }
    }
    return std::nullopt;
}

}  // namespace evokernel::compiler
