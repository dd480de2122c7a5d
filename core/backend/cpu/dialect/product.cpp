#include "core/backend/cpu/dialect/lanes.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cpu {
namespace {

constexpr std::int64_t kShortestUnrolledLoop = 16;

Access without(Access access, const Axes& axes) {
    for (const auto axis : axes) access.strides[axis] = 0;
    return access;
}

/// Describes a product to the microkernel in resources/kernels/cpu/product.h.
class ProductPrinter {
public:
    ProductPrinter(const NestJob& job, Helpers& helpers) : job_(job), lanes_(job, helpers, body_) {
        lanes_.need(job.tiling.uses_dots ? "cpu/dots.h" : "cpu/product.h");
    }

    NestBody block() && {
        body_.summary =
            job_.packed
                ? "A block of a product, whose right operand was packed beforehand."
                : "A block of a product: the right operand is packed, and the left is read where it lies.";
        write_blocking();
        write_sizes(extent_of(product_.rows), run_of_rows());
        std::vector<std::string> arguments{"product",     "first_row",  "first_column", "left_row",
                                           write_right(), "over_depth", "result_at",    "epilogue"};
        code_.open("const auto left_row = [&](uint64_t row)");
        lanes_.unflatten("row", product_.rows, {product_.left});
        code_.line("return {};", lanes_.pointer(without(product_.left, product_.depth)));
        code_.close(";");
        if (product_.computed_left) {
            write_computed_left(*product_.computed_left);
            arguments.emplace_back("Computed{left_of_row, is_whole}");
        }
        write_depth_walk();
        write_epilogue();
        code_.call("multiply_block<kBlocking>", arguments, ";");
        return std::move(body_);
    }

    NestBody prepacking() && {
        body_.summary = "Packs all of the right operand.";
        write_sizes(0, 0);
        write_depth_walk(true);
        const auto batch = packed_batch();
        for (const auto axis : batch) code_.open_loop(index_name(nest_, axis), nest_.rows[axis].text());
        const bool is_shared =
            job_.tiling.bind != Wish::No && packed_batch_floats(nest_, product_) >= 4 * kLeastParallelWork;
        code_.call("pack_whole<kBlocking>",
                   {"product", right_pointer(), "over_depth", panels(), fmt::to_string(is_shared)}, ";");
        code_.close_blocks(batch.size());
        return std::move(body_);
    }

private:
    Size extent_of(const Axes& axes) const { return element_count(pick(stage_.extents, axes)); }
    bool turns_right() const {
        return product_.depth.size() == 1 && product_.right.strides[product_.depth.front()] == 1 &&
               product_.right.strides[column_axis_] != 1;
    }

    std::string depth_indices(std::string_view type) const {
        return join(
            mapped(product_.depth,
                   [&](std::size_t axis) { return fmt::format("{}{}", type, index_name(nest_, axis)); }),
            ", ");
    }

    /// How many rows at a time lie evenly spaced for every access of the epilogue.
    Size run_of_rows() const {
        const auto accesses = epilogue_accesses(job_);
        const auto& rows = product_.rows;
        auto run = nest_.rows[rows.back()];
        for (auto i = rows.size() - 1; i > 0 && runs_on(accesses, nest_.rows, rows[i - 1], rows[i]); --i)
            run *= nest_.rows[rows[i - 1]];
        return run;
    }

    void write_blocking() {
        const auto& tiling = job_.tiling;
        const auto& depth = stage_.extents[product_.depth.front()];
        auto& sizes = body_.sizes;
        sizes.line("constexpr int64_t kDepth = {};", tiling.depth.block);
        sizes.open("constexpr vectors::Blocking kBlocking");
        sizes.line(".rows = kRows, .columns = kColumns, .depth = kDepth, .taps = {},", taps_of(stage_));
        sizes.line(".tile_rows = {}, .tile_vectors = {},", tiling.rows.unroll, tiling.columns.unroll);
        sizes.line(".keeps_sums = {} > kDepth, .turns = {}, .turns_right = {}, .prefetches = {},",
                   nest_.stream && depth == Size(nest_.stream->length) ? nest_.stream->piece.name
                                                                       : std::to_string(depth.upper_bound()),
                   is_turned(job_, product_), turns_right(), tiling.prefetches);
        const auto& stride = product_.left.strides[product_.depth.front()];
        sizes.line(".left_stride = {},", stride.is_fixed() ? stride.fixed() : 0);
        if (tiling.uses_dots) {
            const bool has_bytes = job_.plan.buffers[product_.left.buffer].dtype == DType::Int8;
            sizes.line(".in_lane = vectors::{},", has_bytes ? "kBytesInLane" : "kBFloat16sInLane");
        }
        sizes.close(";");
    }

    void write_sizes(const Size& rows, const Size& run) {
        const auto outer_depth = product_.depth.front();
        code_.open("const Product product");
        code_.line(".rows = {}, .columns = {}, .depth = {},", rows.text(), nest_.rows[column_axis_].text(),
                   stage_.extents[outer_depth].text());
        code_.line(".column_stride = {}, .depth_stride = {}, .run = {},",
                   product_.right.strides[column_axis_].text(), product_.right.strides[outer_depth].text(),
                   run.text());
        code_.close(";");
    }

    std::string right_pointer() {
        return lanes_.pointer(without(without(product_.right, product_.depth), product_.columns));
    }

    Axes packed_batch() const {
        auto batch = product_.batch;
        std::erase_if(batch, [&](std::size_t axis) { return product_.right.strides[axis] == 0; });
        return batch;
    }

    std::string panels() {
        Access start{*job_.packed, 0, Extents(stage_.extents.size())};
        const auto batch = packed_batch();
        const auto strides = dense_strides(pick(nest_.rows, batch));
        for (std::size_t i = 0; i < batch.size(); ++i)
            start.strides[batch[i]] = strides[i] * packed_batch_floats(nest_, product_);
        return lanes_.pointer(start);
    }

    std::string write_right() {
        if (job_.packed) return fmt::format("Packed{{{}}}", panels());
        if (!product_.computed_right) return right_pointer();
        code_.open("const auto right = [&](int64_t {}, auto lanes, {})", index_name(nest_, column_axis_),
                   depth_indices("int64_t "));
        code_.line("return {};", lanes_.value_of(*product_.computed_right,
                                                 turns_right() ? product_.depth.front() : column_axis_));
        code_.close(";");
        return "right";
    }

    void write_computed_left(const Expr& value) {
        auto accesses = Stage{.value = value}.accesses();
        accesses.pop_back();
        code_.open("const auto left_of_row = [&](uint64_t row)");
        lanes_.unflatten("row", product_.rows, accesses);
        code_.open("return [=](auto lanes, {})", depth_indices("int64_t "));
        code_.line("return {};",
                   lanes_.value_of(value, product_.depth.size() == 1 ? Lanes::Axis(product_.depth.front())
                                                                     : std::nullopt));
        code_.close(";");
        code_.close(";");

        code_.open("const auto is_whole = [&](uint64_t row)");
        if (value.op() == Op::Load) {
            // Each bound must hold at both ends of the depth.
            auto ends = value.access();
            for (auto& [position, extent] : std::exchange(ends.bounds, {})) {
                auto least = without(position, product_.depth);
                auto most = least;
                for (const auto axis : product_.depth)
                    (position.strides[axis] < 0 ? least : most).offset +=
                        position.strides[axis] * (stage_.extents[axis] - 1);
                ends.bounds.insert(ends.bounds.end(), {{least, extent}, {most, extent}});
            }
            lanes_.unflatten("row", product_.rows, accesses);
            code_.line("return {};", lanes_.within_bounds(ends));
        } else {
            code_.line("return false;");
        }
        code_.close(";");
    }

    /// A function that gives each term's place in both operands, over a stretch of the first axis of depth.
    void write_depth_walk(bool of_right_alone = false) {
        code_.open("const auto over_depth = [&](int64_t first, int64_t end, auto term)");
        for (const auto axis : product_.depth) {
            const bool is_first = axis == product_.depth.front();
            // Unrolled whole, a short loop makes GCC load the panel again for each multiply-add.
            if (axis == product_.depth.back())
                code_.line("#pragma GCC unroll {}", stage_.extents[axis] < kShortestUnrolledLoop ? 1 : 4);
            code_.open("for (int64_t {0} = {1}; {0} < {2}; {0} += {3})", index_name(nest_, axis),
                       is_first ? "first" : "0", is_first ? "end" : stage_.extents[axis].text(),
                       is_first && job_.tiling.uses_dots ? "kBlocking.in_lane" : "1");
        }
        const auto place_in = [&](Access operand) {
            operand.offset = 0;
            return address(nest_, without(operand, axis_range(0, nest_.rows.size())));
        };
        code_.line("term({}, {}{});", of_right_alone ? "0" : place_in(product_.left),
                   place_in(product_.right),
                   product_.computed_left || product_.computed_right ? ", " + depth_indices("") : "");
        code_.close_blocks(product_.depth.size());
        code_.close(";");
    }

    void write_epilogue() {
        const auto accesses = epilogue_accesses(job_);
        const auto lane_axis = is_turned(job_, product_) ? product_.rows.back() : column_axis_;
        const auto column = index_name(nest_, column_axis_);
        code_.open("const auto result_at = [&](uint64_t row, int64_t {})", column);
        lanes_.unflatten("row", product_.rows, accesses);
        code_.line("return {};", lanes_.pointer(accesses.back()));
        code_.close(";");

        code_.open("const auto epilogue = [&](uint64_t row, int64_t {}, const float* sums, int64_t count)",
                   column);
        lanes_.unflatten("row", product_.rows, accesses);
        code_.open("{}<1>(count, [&, first = {}](int64_t along, auto lanes)",
                   job_.plan.works_in_place(nest_) ? "sweep" : "cover", index_name(nest_, lane_axis));
        code_.line("const int64_t {} = first + along;", index_name(nest_, lane_axis));
        for (const auto& stage : nest_.stages) {
            const auto buffer = stage.store.buffer;
            code_.line(
                "const Vec {} = {};", lanes_.row_value(buffer),
                stage.reduces() ? "load(sums + along, lanes)" : lanes_.value_of(stage.value, lane_axis));
            lanes_.in_registers.insert(buffer);
            if (job_.plan.escapes(nest_, buffer))
                lanes_.store(stage.store, lane_axis, lanes_.row_value(buffer));
        }
        code_.close(");");
        code_.close(";");
    }

    const NestJob& job_;
    const Nest& nest_ = job_.nest;
    const Stage& stage_ = nest_.stages.front();
    const Contraction& product_ = *job_.tiling.product;
    std::size_t column_axis_ = product_.columns.back();
    NestBody body_;
    Code& code_ = body_.code;
    Lanes lanes_;
};

}  // namespace

NestBody print_product(const NestJob& job, Helpers& helpers) { return ProductPrinter(job, helpers).block(); }

NestBody print_prepacking(const NestJob& job, Helpers& helpers) {
    return ProductPrinter(job, helpers).prepacking();
}

}  // namespace evokernel::compiler::cpu
