#include <algorithm>
#include <cstdlib>

#include "core/backend/cuda/dialect/elements.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cuda {
namespace {

/// Merges each of `axes` into the next where all of `stages` run on, which spares divisions and allows wider
/// accesses. A merged axis stays, with a length of one.
void fold(std::vector<Stage>& stages, Extents& extents, const Axes& axes) {
    for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
        const auto runs = [&](const Stage& stage) {
            return runs_on(stage.accesses(), extents, axes[i], axes[i + 1]);
        };
        if (!std::ranges::all_of(stages, runs)) continue;
        extents[axes[i + 1]] *= extents[axes[i]];
        extents[axes[i]] = 1;
        for (auto& stage : stages)
            stage.change_accesses([&](Access& access) { access.strides[axes[i]] = 0; });
    }
}

/// A convolution is a product whose rows, columns and depth each count through several axes.
class ProductWriter {
public:
    ProductWriter(const NestJob& job, Helpers& helpers) : job_(job), elements_(job, helpers, kernel_) {
        helpers.need(job.tiling.uses_tensor_cores ? "cuda/tensor_cores.h" : "cuda/float_cores.h");
    }

    NestBody write() && {
        const auto half = job_.tiling.uses_tensor_cores ? tensor_core_type(job_, product_) : std::nullopt;
        kernel_.summary =
            fmt::format("A block for each kRows x kColumns tile of a product, through shared memory{}.",
                        half ? " and tensor cores" : "");
        kernel_.sizes.line("using Engine = {};",
                           half ? fmt::format("TensorCores<kRows, kColumns, {}>", type_name(*half))
                                : "FloatCores<kRows, kColumns>");
        kernel_.sizes.line("constexpr int kThreads = Engine::kThreads;");
        find_tile();
        write_operand("left", product_.computed_left.value_or(Expr(product_.left)), product_.left,
                      product_.rows, "row", "kRows");
        write_operand("right", product_.computed_right.value_or(Expr(product_.right)), product_.right,
                      product_.columns, "column", "kColumns");
        body_.line("Engine engine;");
        body_.line("multiply<{}>(engine, left, left_at, right, right_at, {});", job_.tiling.pipelines ? 2 : 1,
                   length_of(product_.depth).text());
        write_epilogue();
        return std::move(kernel_);
    }

private:
    Size length_of(const Axes& axes) const { return element_count(pick(nest_.stages.front().extents, axes)); }

    void find_tile() {
        const auto sides = std::span(job_.loops.shared).last(2);
        body_.line("const Index tiles_down = {}, tiles_across = {};", turns_of(sides[0]), turns_of(sides[1]));
        body_.line("const Index first_row = Index(blockIdx.x) / tiles_across % tiles_down * kRows;");
        body_.line("const Index first_column = Index(blockIdx.x) % tiles_across * kColumns;");
        if (length_of(product_.batch) == 1) return;
        body_.line("const Index batch = Index(blockIdx.x) / tiles_across / tiles_down;");
        elements_.unflatten("batch", product_.batch, nest_.rows);
    }

    /// `operand` is its `value`, or the largest load in that.
    void write_operand(std::string_view name, const Expr& value, const Access& operand, const Axes& lines,
                       std::string_view line, std::string_view tile_lines) {
        const bool is_computed = value.op() != Op::Load || !operand.is_plain();
        auto extents = nest_.stages.front().extents;
        std::vector reader{Stage{.value = value, .store = operand}};
        fold(reader, extents, lines);
        fold(reader, extents, product_.depth);
        const auto& access = reader.front().store;
        const auto pitch = [&](const Axes& axes) {
            return std::pair(access.strides[axes.back()].magnitude().largest(),
                             -extents[axes.back()].largest());
        };
        const bool along_depth = pitch(product_.depth) < pitch(lines);
        const auto axis = (along_depth ? product_.depth : lines).back();
        const auto width = job_.tiling.is_vectorised && !is_computed
                               ? aligned_width(job_.plan, {access}, axis, extents[axis])
                               : 1;

        body_.line("// Threads load the {} operand along its {}.", name,
                   along_depth ? "depth" : std::string(line) + "s");
        body_.line("Operand<Engine, {}, {}, {}, {}> {}{{first_{}, {}}};", tile_lines, along_depth,
                   width.value_or(1),
                   is_computed ? "float" : type_name(job_.plan.buffers[access.buffer].dtype), name, line,
                   length_of(lines).text());
        body_.open("const auto {}_at = [&](Index {}, Index term)", name, line);
        elements_.unflatten(line, lines, extents);
        elements_.unflatten("term", product_.depth, extents);
        body_.line("return {};",
                   is_computed ? elements_.value_of(reader.front().value) : "&" + elements_.place(access));
        body_.close(";");
    }

    void write_epilogue() {
        auto stages = nest_.stages;
        stages.front().value = 0.0;
        auto extents = nest_.rows;
        fold(stages, extents, product_.rows);
        fold(stages, extents, product_.columns);
        std::vector<Access> accesses;
        for (const auto& stage : stages) std::ranges::move(stage.accesses(), std::back_inserter(accesses));
        const auto axis = product_.columns.back();
        const auto aligned =
            job_.tiling.is_vectorised ? aligned_width(job_.plan, accesses, axis, extents[axis]) : 1;
        const auto width = std::min<std::int64_t>(aligned.value_or(1), 4);
        elements_.set_lanes({axis, width});
        kernel_.sizes.line("constexpr int kWidth = {};", width);

        body_.open("finish<kWidth>(engine, left, right, [&](Index row, Index column, {} sums)",
                   elements_.type());
        elements_.unflatten("row", product_.rows, extents);
        elements_.unflatten("column", product_.columns, extents);
        elements_.keep_row_value(stages.front(), "sums");
        for (const auto& stage : std::span(stages).subspan(1)) elements_.write_row_value(stage);
        body_.close(");");
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    const Contraction& product_ = *job_.tiling.product;
    NestBody kernel_;
    Code& body_ = kernel_.code;
    Elements elements_;
};

}  // namespace

NestBody product_kernel(const NestJob& job, Helpers& helpers) { return ProductWriter(job, helpers).write(); }

}  // namespace evokernel::compiler::cuda
