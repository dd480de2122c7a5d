#include "core/backend/cuda/dialect/operand_writer.h"
#include "core/backend/cuda/dialect/product_tilings.h"

namespace evokernel::compiler::cuda {
namespace {

/// Each stage's values are an array in a thread's registers, laid out as tensor cores leave their sums.
class ChainWriter {
public:
    ChainWriter(const NestJob& job, Helpers& helpers)
        : job_(job), helpers_(helpers), elements_(job, helpers, kernel_) {}

    KernelBody write() && {
        declare_engine();
        find_tile();
        const std::array names{"left", "right", "last"};
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (job_.tiling.uses_warpgroups)
                body_.line("const auto {} = {};", names.at(i), writer_.matrix(names.at(i), operands_[i]));
            else
                writer_.declare(names.at(i), operands_[i]);
        }
        body_.open("Engine::run(tile, left, right, last, [&](auto multiply_first, auto multiply_second)");
        write_statements(job_.loops.body);
        body_.close(");");
        return std::move(kernel_);
    }

private:
    /// Makes a statement of a value.
    using Writing = std::function<std::string(const std::string& value)>;

    void declare_engine() {
        const bool uses_warpgroups = job_.tiling.uses_warpgroups;
        helpers_.need(uses_warpgroups ? "cuda/group_chain.h" : "cuda/warp_chain.h");
        kernel_.has_engine = kernel_.fills_core = true;
        kernel_.summary = "A block takes kRows rows through two products, a piece at a time, in registers.";
        auto& sizes = kernel_.sizes;
        sizes.line("constexpr int kPiece = {}, kDepth = {}, kColumns = {};", stream_.piece.name, shape_.depth,
                   shape_.columns);
        sizes.line("using Engine = {}<kRows, kPiece, kDepth, kColumns, {}, {}, {}, {}, {}>;",
                   uses_warpgroups ? "GroupChain" : "WarpChain", type_name(shape_.type),
                   operands_[0].along_depth, operands_[1].along_depth, operands_[2].along_depth,
                   shape_.stages);
        sizes.line("constexpr int kThreads = Engine::kThreads;");
    }

    void find_tile() {
        body_.line("ChainTile<kRows, kPiece> tile({}, {}, {});",
                   element_count(pick(nest_.rows, chain_.batch)).text(), operands_[0].line_count().text(),
                   stream_.extent.text());
        elements_.unflatten("tile.batch", chain_.batch, nest_.rows);
        if (stream_.limits.empty()) return;
        body_.open("tile.mask<{}>([&](Index row)", job_.tiling.skips);
        elements_.unflatten("row", chain_.rows, nest_.rows);
        std::string begin = "0";
        auto end = stream_.extent.text();
        for (const auto& [position, is_end, load] : stream_.limits) {
            auto& side = is_end ? end : begin;
            side = fmt::format("{}({}, {})", is_end ? "least" : "greatest", side, address(nest_, position));
        }
        body_.line("return Span{{Index({}), Index({})}};", begin, end);
        body_.close(");");
    }

    void write_statements(const std::vector<Statement>& statements) {
        for (const auto& statement : statements) {
            if (statement.kind == Statement::Kind::Pieces) {
                body_.line("#pragma unroll 1");
                body_.open("for (Index {0} = tile.wanted.begin; {0} < tile.wanted.end; {0} += kPiece)",
                           stream_.start.name);
                body_.line("[[maybe_unused]] const Index {} = least(kPiece, {} - {});", stream_.length.name,
                           stream_.extent.text(), stream_.start.name);
                write_statements(statement.body);
                body_.close();
                continue;
            }
            for (const auto& stage : statement.stages) write_stage(stage);
        }
    }

    std::string array_of(BufferId id) const {
        const auto& buffer = job_.plan.buffers[id];
        return "held_" + (buffer.storage >= Storage::Temporary ? buffer.stem() : buffer.name);
    }

    static std::string_view count_of(Yield yield) {
        return yield == Yield::One ? "2" : yield == Yield::Terms ? "kPiece / 2" : "kColumns / 2";
    }
    static std::string_view index_of(Yield yield) { return yield == Yield::One ? "half" : "at"; }

    const Size& columns() const { return chain_.second->extents[nest_.rows.size()]; }
    bool is_ragged(Yield yield) const {
        return yield == Yield::Terms ? !stream_.extent.is_multiple_of(stream_.piece.most)
                                     : yield == Yield::Columns && columns() != shape_.columns;
    }

    /// Opens a loop over a thread's values, `step` at a time. With `places`, it has their indices.
    void open_values(Yield yield, bool places, bool may_be_outside, int step = 1) {
        if (yield == Yield::One)
            body_.open("EACH_ROW");
        else
            body_.open("EACH_HELD({}, {})", yield == Yield::Terms ? "kPiece" : "kColumns", step);
        if (may_be_outside)
            body_.line("[[maybe_unused]] const bool counts = held_column(at) < {};",
                       yield == Yield::Terms ? stream_.length.name : columns().text());
        if (!places) return;
        elements_.unflatten("tile.row(half)", chain_.rows, nest_.rows);
        if (yield != Yield::One)
            body_.line("[[maybe_unused]] const Index j0 = {};",
                       may_be_outside ? "counts ? held_column(at) : 0" : "held_column(at)");
    }

    /// Gives `use` each of a thread's values. Those past the last term are `outside`, if that matters.
    void for_values(Yield yield, const Expr& value, bool may_be_outside, std::string_view outside,
                    const Writing& use) {
        const bool places = std::ranges::any_of(
            loads_of(value), [&](const Access& load) { return nest_.writer_of(load.buffer) == nullptr; });
        open_values(yield, places, may_be_outside && (places || !outside.empty()));
        elements_.for_each_lane(value, [&](const std::string& text) {
            return use(may_be_outside && !outside.empty() ? fmt::format("counts ? ({}) : {}", text, outside)
                                                          : text);
        });
        body_.close();
    }

    /// The same over a piece's terms. Most pieces are whole and have nothing masked, and are spared the
    /// tests.
    void for_terms(const std::string& stage, const Expr& value, std::string_view outside,
                   const Writing& use) {
        const auto unmasked = stream_.values_in_limits.find(stage);
        const bool has_masks = unmasked != stream_.values_in_limits.end();
        const bool ragged = is_ragged(Yield::Terms);
        if (!has_masks && (!ragged || outside.empty()))
            return for_values(Yield::Terms, value, ragged, outside, use);
        body_.open("if (tile.is_clear({}))", stream_.start.name);
        for_values(Yield::Terms, has_masks ? unmasked->second : value, false, outside, use);
        body_.close();
        body_.open("else");
        for_values(Yield::Terms, value, ragged, outside, use);
        body_.close();
    }

    static Writing assigning(const std::string& array, Yield yield) {
        return [=](const std::string& value) {
            return fmt::format("{}[{}] = {}", array, index_of(yield), value);
        };
    }

    void write_reduction(const Stage& stage, const std::string& array) {
        const std::string how = stage.reduction == Reduction::Max
                                    ? "QuicklyMaximising"
                                    : std::string(reduction_name(stage.reduction));
        body_.line("float {0}[2] = {{{1}::kIdentity, {1}::kIdentity}};", array, how);
        for_terms(stage.name, stage.value, how + "::kIdentity", [&](const std::string& value) {
            return fmt::format("{0}[half] = {1}::combine({0}[half], {2})", array, how, value);
        });
        body_.line("reduce_rows<{}>({});", how, array);
    }

    /// `stage` adds the second product's piece to something, from which its sums can start.
    void write_second_product(const Stage& stage, const std::string& array) {
        for_values(Yield::Columns, linear_in(stage.value, chain_.second->store.buffer).value().rest,
                   is_ragged(Yield::Columns), "", assigning(array, Yield::Columns));
        // Its left operand is over the terms alone.
        const auto terms = change_loads(chain_.back.left_value(), [&](Access& load) {
            load.strides.erase(load.strides.begin() + std::ssize(nest_.rows));
        });
        body_.line("float terms[kPiece / 2];");
        for_terms("", terms, "0.0f", assigning("terms", Yield::Terms));
        body_.line("multiply_second({}, terms);", array);
    }

    void write_stage(const Stage& stage) {
        if (&stage == chain_.second) return;
        const auto yield = yield_of(nest_, stage);
        const auto carried = job_.plan.carried_by(nest_, stage);
        const auto array = array_of(carried.value_or(stage.store.buffer));
        if (stage.reduces() && &stage != chain_.first) {
            write_reduction(stage, array);
        } else {
            if (!carried) body_.line("float {}[{}];", array, count_of(yield));
            if (&stage == chain_.first)
                body_.line("multiply_first({}, {});", array, stream_.start.name);
            else if (stage.reads(chain_.second->store.buffer))
                write_second_product(stage, array);
            else if (yield == Yield::Terms)
                for_terms(stage.name, stage.value, "", assigning(array, yield));
            else
                for_values(yield, stage.value, is_ragged(yield), "", assigning(array, yield));
        }
        elements_.hold(stage.store.buffer, fmt::format("{}[{}]", array, index_of(yield)));
        if (job_.plan.escapes(nest_, stage.store.buffer)) write_store(stage, array, yield);
    }

    void write_store(const Stage& stage, const std::string& array, Yield yield) {
        const bool in_pairs = yield == Yield::Columns && columns().is_multiple_of(2) &&
                              moves_as_vector(stage.store, nest_.rows.size(), 2);
        open_values(yield, true, is_ragged(yield), in_pairs ? 2 : 1);
        elements_.store(stage.store,
                        in_pairs ? fmt::format("Lanes<2>{{{{{0}[at], {0}[at + 1]}}}}", array)
                                 : fmt::format("{}[{}]", array, index_of(yield)),
                        fmt::format("tile.is_live(half){}", yield == Yield::One ? " && held_column(0) == 0"
                                                            : is_ragged(yield)  ? " && counts"
                                                                                : ""));
        body_.close();
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    const Stream& stream_ = *nest_.stream;
    Chain chain_ = as_chain(nest_).value();
    std::vector<Operand> operands_ = operands_of(job_.plan, nest_, chain_);
    BlockShape shape_ = block_shape(job_, job_.tiling, operands_);
    Helpers& helpers_;
    KernelBody kernel_;
    Code& body_ = kernel_.code;
    Elements elements_;
    OperandWriter writer_{job_, kernel_, elements_};
};

}  // namespace

KernelBody chain_kernel(const NestJob& job, Helpers& helpers) { return ChainWriter(job, helpers).write(); }

}  // namespace evokernel::compiler::cuda
