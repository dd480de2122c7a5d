#include <algorithm>

#include "core/backend/ascend/dialect/costs.h"
#include "core/backend/ascend/dialect/pass_writer.h"
#include "core/backend/ascend/dialect/tilings.h"

namespace evokernel::compiler::ascend {
namespace {

using Walk = Layout::Walk;

/// Vector calls on one tile at a time.
class TileInstructions final : public Instructions {
public:
    TileInstructions(const NestJob& job, Helpers& helpers)
        : job_(job), writer_(layout_, buffers(), helpers, kernel_) {
        if (layout_.keeps_rows && layout_.walk == Walk::Along && !nest_.stream)
            load_what_rows_share(pass_of(job.loops.body.front()));
        prologue_ = std::exchange(code_, {});
        if (layout_.walk != Walk::Down) name_length("lines", nest_.stages.front(), layout_.line_row);
        if (layout_.walk != Walk::Along) name_length("width", nest_.stages.front(), layout_.lane_row);
        if (layout_.walk == Walk::Across) name_span();
        print_statements(job, *this, code_);
    }

    Room room() const { return writer_.room(); }

    AscendKernel kernel() && {
        constexpr std::array kWalks{"", "; a line is a row", "; a lane is a row"};
        kernel_.summary = fmt::format("On the vector cores, in tiles of kLines x kWidth{}{}.",
                                      kWalks.at(static_cast<std::size_t>(layout_.walk)),
                                      layout_.keeps_rows ? ", copied in once" : "");
        const TileCosts costs(layout_, job_.tiling, job_.hardware);
        declare_sizes(costs);
        auto& body = kernel_.code;
        body.line("TPipe pipe;");
        writer_.declare_tensors(body, costs.gaps().empty() ? "" : "kHasGaps");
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
            calls_.assign(writer_.held(stage.store.buffer), {float_literal(identity_of(stage.reduction))});
        if (!statement.how.compensates) return;
        writer_.arithmetic().need("math/carry_over.h");
        calls_.assign(writer_.carried(stage), {"0.0f"});
        code_.line("uint32_t {}_terms = 0;", writer_.carried(stage).text);
    }

    void work(const Statement& statement) override {
        if (statement.how.is_whole && layout_.keeps(statement.stage())) {
            code_.line("const int32_t {} = {};", layout_.walk == Walk::Along ? "width" : "lines",
                       row_length());
            name_span();
        }
        writer_.write(pass_of(statement), statement.how.compensates);
        if (statement.how.compensates) write_carry(statement.stage());
    }

    void finish(const Statement& statement) override {
        const auto& stage = statement.stage();
        if (statement.how.compensates && stage.reduces()) {
            const auto sum = writer_.held(stage.store.buffer);
            calls_.apply(Op::Add, {sum, writer_.carried(stage)}, {}, sum.text);
        }
        if (stage.reduces() && layout_.is_stored(stage))
            copies_.store(stage, writer_.held(stage.store.buffer));
        if (!stage.reduces() && nest_.reads(stage.store.buffer)) {
            writer_.arithmetic().need("ascend/reread.h");
            code_.line("await_copies_out();");
        }
    }

    void carry(BufferId to, BufferId from) override { calls_.assign(writer_.held(to), writer_.held(from)); }

    std::string number(const Access& access) override { return kernel_.number(layout_.plan, nest_, access); }

private:
    int buffers() const { return job_.tiling.pipelines ? 2 : 1; }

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
        PassWriter::declare_capacities(sizes);
        if (const auto gaps = costs.gaps(); !gaps.empty()) sizes.line("constexpr bool kHasGaps = {};", gaps);
        auto limits = fmt::format("kWidth % {} == 0 && kTile <= 255 * 64", costs.units().pitch);
        if (costs.units().lines > 1) limits += fmt::format(" && kLines % {} == 0", costs.units().lines);
        if (layout_.keeps_rows)
            limits += fmt::format(
                " && {} >= {}", layout_.walk == Walk::Along ? "kWidth" : "kLines",
                nest_.stream ? nest_.stream->piece.name : std::to_string(longest_row().upper_bound()));
        sizes.line("static_assert({});", limits);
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
        int count = 0;
        for (const auto& node : pass.nodes) {
            const auto& load = node.instruction.access;
            const auto varies = [&](std::size_t row) { return load.varies_along(row); };
            if (node.instruction.op != Op::Load || !load.lookups.empty() ||
                std::ranges::any_of(axis_range(0, nest_.rows.size()), varies))
                continue;

            if (layout_.load(*node.stage, load).spread != Spread::Line) continue;
            const auto name = fmt::format("{}_line{}", layout_.plan.buffers[load.buffer].name, count++);
            code_.open("/* {}, for every row */", name);
            code_.line("const int32_t width = {};", row_length());
            copies_.request(*node.stage, load);
            copies_.arrive();
            const auto value = copies_.fetch(*node.stage, load);
            const auto line = calls_.lasting(name, Spread::Line);
            calls_.assign(line, value);
            writer_.share(load, line);
            calls_.release(value);
            copies_.free_batch();
            code_.close();
        }
    }

    /// As resources/kernels/math/carry_over.h has it. A total that stays finite leaves an infinity behind.
    void write_carry(const Stage& stage) {
        const auto recent = writer_.held(stage.store.buffer);
        const auto total = writer_.carried(stage);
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

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    Layout layout_ = Layout::of(job_, job_.tiling);
    AscendKernel kernel_;
    PassWriter writer_;
    Code prologue_;
    Code& code_ = writer_.code();
    VectorCalls& calls_ = writer_.calls();
    TileCopies& copies_ = writer_.copies();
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
