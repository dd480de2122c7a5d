#include <algorithm>

#include "core/backend/ascend/dialect/copies.h"
#include "core/backend/ascend/dialect/costs.h"
#include "core/backend/ascend/dialect/pass.h"
#include "core/backend/ascend/dialect/tilings.h"

namespace evokernel::compiler::ascend {
namespace {

using Walk = Layout::Walk;
using Kind = Pass::Kind;

constexpr std::int64_t kLongLine = 256;

bool needs_mask(const Stage& stage) {
    return std::ranges::any_of(
        linearise(stage.value), [](Op op) { return is_choice(op) || op == Op::Remainder; }, &Instruction::op);
}

/// Vector calls on one tile at a time.
class TileInstructions final : public Instructions {
public:
    TileInstructions(const NestJob& job, Helpers& helpers)
        : job_(job),
          arithmetic_(helpers, false),
          calls_(code_, arithmetic_),
          copies_(layout_, kernel_, code_, calls_, arithmetic_) {
        arithmetic_.need("ascend/tiles.h");
        if (layout_.keeps_rows && layout_.walk == Walk::Along && !nest_.stream)
            load_what_rows_share(pass_of(job.loops.body.front()));
        prologue_ = std::exchange(code_, {});
        if (layout_.walk != Walk::Down) name_length("lines", nest_.stages.front(), layout_.line_row);
        if (layout_.walk != Walk::Along) name_length("width", nest_.stages.front(), layout_.lane_row);
        if (layout_.walk == Walk::Across) name_span();
        print_statements(job, *this, code_);
    }

    Room room() const {
        Room room(Spread::Whole, has_choices() ? 1 : 0);
        for (const auto& tensor : calls_.tensors()) room += tensor.room;
        for (int i = 0; i < buffers(); ++i)
            (room += largest(copies_.batches())) += largest(copies_.results());
        return room;
    }

    AscendKernel kernel() && {
        constexpr std::array kWalks{"", "; a line is a row", "; a lane is a row"};
        kernel_.summary = fmt::format("On the vector cores, in tiles of kLines x kWidth{}{}.",
                                      kWalks.at(static_cast<std::size_t>(layout_.walk)),
                                      layout_.keeps_rows ? ", copied in once" : "");
        const TileCosts costs(layout_, job_.tiling, job_.hardware);
        declare_sizes(costs);
        declare_tensors(!costs.gaps().empty());
        auto& body = kernel_.code;
        if (layout_.keeps_rows) body.line("constexpr int64_t j0 = 0;");
        body.append(prologue_);
        open_turns(job_, body);
        body.append(code_);
        body.close();
        return std::move(kernel_);
    }

    void open(const Statement& statement) override {
        const auto& loop = statement.loop;
        code_.open_loop(loop.index, loop.extent.text(), loop.step_name);
        if (!loop.is_over_tiles()) return;
        name_length(layout_.walk == Walk::Along ? "width" : "lines", statement.stage(), loop.axes.back());
        name_span();
    }

    void start(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (!stage.is_map())
            calls_.assign(row_value(stage.store.buffer), {float_literal(identity_of(stage.reduction))});
        if (!statement.how.compensates) return;
        arithmetic_.need("math/carry_over.h");
        calls_.assign(carried(stage), {"0.0f"});
        code_.line("uint32_t {}_terms = 0;", carried(stage).text);
    }

    void work(const Statement& statement) override {
        if (statement.how.is_whole && layout_.keeps(statement.stage())) {
            code_.line("const int32_t {} = {};", layout_.walk == Walk::Along ? "width" : "lines",
                       row_length());
            name_span();
        }
        write_pass(pass_of(statement), statement.how.compensates);
        if (statement.how.compensates) write_carry(statement.stage());
    }

    void finish(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (statement.how.compensates && stage.reduces()) {
            const auto sum = row_value(stage.store.buffer);
            calls_.apply(Op::Add, {sum, carried(stage)}, {}, sum.text);
        }
        if (stage.reduces() && layout_.is_stored(stage)) copies_.store(stage, row_value(stage.store.buffer));
        if (!stage.reduces() && nest_.reads(stage.store.buffer)) {
            arithmetic_.need("ascend/reread.h");
            code_.line("await_copies_out();");
        }
    }

    void carry(BufferId to, BufferId from) override { calls_.assign(row_value(to), row_value(from)); }

    std::string number(const Access& access) override { return kernel_.number(layout_.plan, nest_, access); }

private:
    static Room largest(const std::vector<Room>& rooms) {
        Room most;
        for (const auto& room : rooms)
            std::ranges::transform(most.bytes, room.bytes, most.bytes.begin(),
                                   [](auto a, auto b) { return std::max(a, b); });
        return most;
    }

    int buffers() const { return job_.tiling.pipelines ? 2 : 1; }
    bool has_choices() const { return std::ranges::any_of(nest_.stages, needs_mask); }

    std::string row_length() const { return longest_row().text(); }

    /// Of those that are kept.
    const Size& longest_row() const {
        return std::ranges::find_if(
                   nest_.stages,
                   [&](const Stage& stage) { return layout_.keeps(stage) && nest_.has_own_axes(stage); })
            ->extents.back();
    }

    void declare_sizes(const TileCosts& costs) {
        auto& sizes = kernel_.sizes;
        sizes.line("constexpr int32_t {}kBuffers = {};", job_.tiling.lines ? "" : "kLines = 1, ", buffers());
        sizes.line(
            "// How many elements a tensor has room for. Tiles an odd number of repeats apart use different "
            "banks.");
        sizes.line("constexpr int32_t kTile = ((kLines * kWidth + 63) / 64 | 1) * 64;");
        sizes.line("constexpr int32_t kLine = (kWidth + 63) / 64 * 64, kColumn = (kLines + 63) / 64 * 64;");
        if (const auto gaps = costs.gaps(); !gaps.empty()) sizes.line("constexpr bool kHasGaps = {};", gaps);
        auto limits = fmt::format("kWidth % {} == 0 && kTile <= 255 * 64", costs.units().pitch);
        if (costs.units().lines > 1) limits += fmt::format(" && kLines % {} == 0", costs.units().lines);
        if (layout_.keeps_rows)
            limits += fmt::format(
                " && {} >= {}", layout_.walk == Walk::Along ? "kWidth" : "kLines",
                nest_.stream ? nest_.stream->piece.name : std::to_string(longest_row().upper_bound()));
        sizes.line("static_assert({});", limits);
    }

    void declare_tensors(bool clears) {
        auto& body = kernel_.code;
        Code clearing;
        if (clears) arithmetic_.need("ascend/clear.h");
        body.line("TPipe pipe;");
        const auto queue = [&](std::string_view position, std::string_view name,
                               const std::vector<Room>& rooms) {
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
            body.line("const auto mask = reserve<uint8_t>(pipe, buffers[{}], kTile / 8 + 32);",
                      tensors.size());
        if (clears) {
            body.open("if constexpr (kHasGaps)");
            body.append(clearing);
            body.line("PipeBarrier<PIPE_ALL>();");
            body.close();
        }
        for (const auto& [table, bytes] : copies_.offset_tables())
            body.line("fill_offsets({}, {});", table, bytes);
    }

    void name_length(std::string_view name, const Stage& stage, std::optional<std::size_t> axis) {
        code_.line("const int32_t {} = {};", name,
                   axis ? fmt::format("least({}, {} - {})", name == "lines" ? "kLines" : "kWidth",
                                      stage.extents[*axis], index_name(nest_, *axis))
                        : "1");
    }
    void name_span() {
        code_.line("const Span span{{lines, width, kWidth}};");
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

            if (layout_.load(*node.stage, load).spread != Spread::Line) continue;
            const auto name =
                fmt::format("{}_line{}", layout_.plan.buffers[load.buffer].name, shared_.size());
            code_.open("/* {}, for every row */", name);
            code_.line("const int32_t width = {};", row_length());
            copies_.request(*node.stage, load);
            copies_.arrive();
            const auto value = copies_.fetch(*node.stage, load);
            calls_.assign(shared_.emplace_back(load, calls_.lasting(name, Spread::Line)).second, value);
            calls_.release(value);
            copies_.free_batch();
            code_.close();
        }
    }

    TileValue row_value(BufferId buffer) {
        return calls_.lasting(row_variable(layout_.plan.buffers[buffer]), layout_.row_spread());
    }

    TileValue carried(const Stage& stage) {
        return calls_.lasting(row_variable(layout_.plan.buffers[stage.store.buffer]) + "_total",
                              layout_.row_spread());
    }

    /// As resources/kernels/math/carry_over.h has it. A total that stays finite leaves an infinity behind.
    void write_carry(const Stage& stage) {
        const auto recent = row_value(stage.store.buffer);
        const auto total = carried(stage);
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

    const TileValue* shared(const Pass::Node& node) const {
        const auto found =
            std::ranges::find(shared_, node.instruction.access, &std::pair<Access, TileValue>::first);
        return found == shared_.end() ? nullptr : &found->second;
    }

    bool is_copied_in(const Pass::Node& node) const {
        return node.instruction.op == Op::Load && !layout_.is_held(node.instruction.access) &&
               shared(node) == nullptr;
    }

    void write_pass(const Pass& pass, bool compensates) {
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
            for (const auto operand : node.instruction.operands) {
                operands.push_back(values[operand]);
                if (pass.nodes[operand].last_use == values.size()) spent.push_back(values[operand]);
            }
            if (node.kind == Kind::Finish) {
                if (&node == &pass.nodes.back() && result.empty()) result = last_result;
                finish_stage(pass, *node.stage, operands.front(), std::exchange(result, ""));
                for (const auto& value : spent) calls_.release(value);
                values.emplace_back();
            } else if (node.kind == Kind::Accumulate) {
                values.push_back(accumulate(*node.stage, operands.front(), spent, pass.loops));
                if (auto& sums = values.back(); node.stage->kind == StageKind::Scan && compensates)
                    sums = calls_.apply(Op::Add, {sums, carried(*node.stage)}, {sums});
            } else {
                if (fills_result(pass, values.size(), operands))
                    result = last_result.empty() ? copies_.take_result(*node.stage) : last_result;
                values.push_back(compute(node, operands, spent, result));
            }
            if (copies_.holds(values.back())) last_use_of_batch = std::max(last_use_of_batch, node.last_use);
            if (values.size() > last_use_of_batch) copies_.free_batch();
        }
        calls_.give_back(last_result);
    }

    /// Working in the queues' own tiles leaves room for larger ones. With one buffer it would stall the
    /// copies.
    bool works_in_queues() const { return buffers() > 1; }

    /// Takes a pass's only result at its start, to be scratch until the last operation fills it.
    std::string borrow_result(const Pass& pass) {
        const auto is_stored = [&](const Stage& stage) { return layout_.is_stored(stage); };
        const auto& last = pass.nodes.back();
        if (!works_in_queues() || last.kind != Kind::Finish || !last.stage->is_map() ||
            !is_stored(*last.stage) || std::ranges::count_if(pass.stages, is_stored) > 1 ||
            is_high_level(pass.nodes[last.instruction.operands.front()].instruction.op) ||
            !is_stored_as_it_is(*last.stage, Spread::Whole))
            return "";
        auto result = copies_.take_result(*last.stage);
        calls_.borrow(result);
        calls_.release({result});
        works_in_result_ = true;
        return result;
    }

    bool is_stored_as_it_is(const Stage& stage, Spread spread) const {
        const auto footprint = layout_.store(stage);
        return footprint.spread == spread && footprint.route == Route::Lines &&
               footprint.type == DType::Float32;
    }

    /// Whether a node's value is only copied out, just as it is.
    bool fills_result(const Pass& pass, std::size_t position, const std::vector<TileValue>& operands) const {
        const auto& node = pass.nodes[position];
        if (node.last_use != position + 1 || pass.nodes[node.last_use].kind != Kind::Finish ||
            !layout_.is_stored(*node.stage))
            return false;
        auto spread = Spread::Number;
        for (const auto& operand : operands) spread = spread | operand.spread;
        return is_stored_as_it_is(*node.stage, spread);
    }

    TileValue fetch(const Pass::Node& node) {
        auto value = copies_.fetch(*node.stage, node.instruction.access);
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
            return shared(node) != nullptr ? *shared(node) : row_value(node.instruction.access.buffer);
        return calls_.apply(op, x, spent, destination);
    }

    TileValue accumulate(const Stage& stage, TileValue value, std::vector<TileValue> spent, bool loops) {
        const auto by = call_name(combining(stage.reduction));
        if (layout_.walk != Walk::Across) {
            const bool scans = stage.kind == StageKind::Scan;
            const auto whole = calls_.widened(value, Spread::Whole, spent);
            value = calls_.scratch(scans ? Spread::Whole : layout_.row_spread());
            const bool has_long_lines = layout_.walk == Walk::Along && layout_.lane_count(stage) >= kLongLine;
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
                           row_value(stage.store.buffer).text, spent.back().text);
            else
                code_.line("reduce_{}<By::{}>({}, {}, {}, span);",
                           layout_.walk == Walk::Along ? "along" : "down", by, value.text, whole.text,
                           spent.back().text);
            for (const auto& tensor : std::exchange(spent, {value})) calls_.release(tensor);
            if (scans || !loops) return value;
        }
        const auto running = row_value(stage.store.buffer);
        return calls_.apply(combining(stage.reduction), {running, value}, spent, running.text);
    }

    void finish_stage(const Pass& pass, const Stage& stage, const TileValue& value,
                      const std::string& result) {
        const auto later = std::span(&pass.stages.back() + 1, &nest_.stages.back() + 1);
        if (nest_.gives_row_value(stage) &&
            std::ranges::any_of(later, [&](const Stage& other) { return other.reads(stage.store.buffer); }))
            calls_.assign(row_value(stage.store.buffer), value);
        if (layout_.is_stored(stage)) copies_.store(stage, value, result);
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    Layout layout_ = Layout::of(job_, job_.tiling);
    bool works_in_result_ = false;
    Arithmetic arithmetic_;
    AscendKernel kernel_;
    Code prologue_;
    Code code_;
    VectorCalls calls_;
    TileCopies copies_;
    std::vector<std::pair<Access, TileValue>> shared_;
};

}  // namespace

Room room_for(const Site& site, const Tiling& tiling) {
    Helpers none(false);
    const auto loops = loops_of(site.plan, site.nest, tiling);
    const NestJob job{site, tiling, loops};
    return TileInstructions(job, none).room();
}

AscendKernel vector_kernel(const NestJob& job, Helpers& helpers) {
    return TileInstructions(job, helpers).kernel();
}

}  // namespace evokernel::compiler::ascend
