#include "core/backend/cuda/dialect/operand_writer.h"
#include "core/backend/cuda/dialect/product_tilings.h"

namespace evokernel::compiler::cuda {
namespace {

/// A convolution is a product whose rows, columns and depth each count through several axes.
class ProductWriter {
public:
    ProductWriter(const NestJob& job, Helpers& helpers)
        : job_(job), helpers_(helpers), elements_(job, helpers, kernel_) {}

    KernelBody write() && {
        kernel_.has_engine = true;
        job_.tiling.uses_warpgroups ? start_on_warpgroups() : start_on_warps();
        kernel_.sizes.line("constexpr int kThreads = Engine::kThreads;");
        write_epilogue();
        return std::move(kernel_);
    }

private:
    Size batches() const { return element_count(pick(nest_.rows, product_.batch)); }

    void start_on_warps() {
        const bool uses_tensor_cores = job_.tiling.uses_tensor_cores;
        helpers_.need(uses_tensor_cores ? "cuda/tensor_cores.h" : "cuda/float_cores.h");
        kernel_.cluster = shape_.cluster;
        kernel_.summary =
            fmt::format("{} for each kRows x kColumns tile of a product, through shared memory{}.",
                        shape_.cluster > 1 ? "A cluster of blocks" : "A block",
                        uses_tensor_cores ? " and tensor cores" : "");
        kernel_.sizes.line("using Cores = {};",
                           uses_tensor_cores
                               ? fmt::format("TensorCores<kRows, kColumns, {}, {}, {}>",
                                             type_name(shape_.type), shape_.warps_down, shape_.warps_across)
                               : "FloatCores<kRows, kColumns>");
        kernel_.sizes.line(
            "using Engine = BlockProduct<Cores, {}, {}, {}{}>;", operands_[0].along_depth,
            operands_[1].along_depth, shape_.stages,
            shape_.cluster > 1 ? fmt::format(", {}, {}", shape_.cluster, job_.tiling.depth.block) : "");

        const auto sides = std::span(job_.loops.shared).last(2);
        body_.line("const Index tiles_down = {}, tiles_across = {};", turns_of(sides[0]), turns_of(sides[1]));
        body_.line("const Index first_row = Engine::tile() / tiles_across % tiles_down * kRows;");
        body_.line("const Index first_column = Engine::tile() % tiles_across * kColumns;");
        if (batches() != 1) body_.line("const Index batch = Engine::tile() / tiles_across / tiles_down;");
        elements_.unflatten("batch", product_.batch, nest_.rows);
        writer_.declare("left", operands_[0]);
        writer_.declare("right", operands_[1]);
        call_ = "Engine::run<kWidth>(left, right, first_row, first_column, [&](";
    }

    void start_on_warpgroups() {
        helpers_.need("cuda/group_product.h");
        kernel_.fills_core = kernel_.loops_over_tiles = true;
        kernel_.summary =
            "Each block takes kRows x kColumns tiles of a product in turn, by bulk copies and warpgroups.";
        kernel_.sizes.line("using Engine = GroupProduct<kRows, kColumns, {}, {}, {}, {}>;",
                           type_name(shape_.type), operands_[0].along_depth, operands_[1].along_depth,
                           shape_.stages);
        for (const auto& operand : operands_) {
            const auto* name = &operand == operands_.data() ? "left" : "right";
            body_.open("const auto {} = [&]([[maybe_unused]] Index batch)", name);
            elements_.unflatten("batch", product_.batch, nest_.rows);
            body_.line("return {};", writer_.matrix(name, operand));
            body_.close(";");
        }
        call_ =
            fmt::format("Engine::run<kWidth>({}, {}, {}, {}, left, right, [&]([[maybe_unused]] Index batch, ",
                        batches().text(), operands_[0].line_count().text(), operands_[1].line_count().text(),
                        operands_[0].term_count().text());
    }

    void write_epilogue() {
        auto stages = nest_.stages;
        stages.front().value = 0.0;
        auto extents = nest_.rows;
        merge_runs(stages, extents, product_.rows);
        merge_runs(stages, extents, product_.columns);
        std::vector<Access> accesses;
        for (const auto& stage : stages) std::ranges::move(stage.accesses(), std::back_inserter(accesses));
        const auto axis = product_.columns.back();
        const auto width = job_.tiling.is_vectorised
                               ? aligned_width(job_.plan, accesses, axis, extents[axis]).value_or(1)
                               : 1;
        elements_.set_lanes({axis, width});
        kernel_.sizes.line("constexpr int kWidth = {};", width);

        body_.open("{}Index row, Index column, {} sums)", call_, elements_.type());
        if (job_.tiling.uses_warpgroups) elements_.unflatten("batch", product_.batch, nest_.rows);
        elements_.unflatten("row", product_.rows, extents);
        elements_.unflatten("column", product_.columns, extents);
        elements_.keep_row_value(stages.front(), "sums");
        for (const auto& stage : std::span(stages).subspan(1)) elements_.write_row_value(stage);
        body_.close(");");
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    const Contraction& product_ = *job_.tiling.product;
    std::vector<Operand> operands_ = operands_of(job_.plan, nest_, product_);
    BlockShape shape_ = block_shape(job_, job_.tiling, operands_);
    Helpers& helpers_;
    KernelBody kernel_;
    Code& body_ = kernel_.code;
    Elements elements_;
    OperandWriter writer_{job_, kernel_, elements_};
    std::string call_;  ///< of the engine, up to the epilogue's row
};

}  // namespace

KernelBody product_kernel(const NestJob& job, Helpers& helpers) {
    return ProductWriter(job, helpers).write();
}

}  // namespace evokernel::compiler::cuda
