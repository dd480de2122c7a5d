#include "core/backend/cpu/emit/blocking.h"
#include "core/backend/cpu/emit/nest_writer.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kMostTaps = 4096;
constexpr std::int64_t kShortestUnrolledLoop = 16;

Size taps_of(const Step& step) { return element_count(std::span(step.extents).subspan(step.kept + 1)); }

Access without(Access access, const Axes& axes) {
    for (const auto axis : axes) access.strides[axis] = 0;
    return access;
}

/// What the epilogue reads from memory, and what it writes there, last.
std::vector<Access> epilogue_accesses(const Plan& plan, const Nest& nest) {
    std::vector<Access> accesses;
    for (const auto& step : std::span(nest.steps).subspan(1)) {
        std::ranges::copy_if(step.accesses(), std::back_inserter(accesses),
                             [&](const Access& access) { return nest.writer_of(access.buffer) == nullptr; });
    }
    for (const auto& step : nest.steps) {
        if (plan.escapes(nest, step.store.buffer)) accesses.push_back(step.store);
    }
    return accesses;
}

/// How many rows at a time lie evenly spaced for every access.
Size run_of_rows(const Nest& nest, const Axes& rows, const std::vector<Access>& accesses) {
    auto run = nest.rows[rows.back()];
    for (auto i = rows.size() - 1; i > 0 && runs_on(accesses, nest.rows, rows[i - 1], rows[i]); --i)
        run *= nest.rows[rows[i - 1]];
    return run;
}

}  // namespace

bool NestWriter::suits_product() const {
    const auto taps = taps_of(nest_.steps.front());
    return taps.is_fixed() && taps <= kMostTaps;
}

void NestWriter::write_product(Contraction product) {
    code_.description =
        "A block of a product: the right operand is packed, and the left is read where it lies.";
    arithmetic_.need("cpu/product.h");
    const auto& step = nest_.steps.front();
    const auto outer_depth = product.depth.front();
    const auto extent_of = [&](const Axes& axes) { return element_count(pick(nest_.rows, axes)); };
    // An operand that is contiguous in depth can be read in place, so the smaller one may be the one to pack.
    if (knobs_.gemm_swap != 0 && product.depth.size() == 1 && product.right.strides[outer_depth] == 1 &&
        product.rows.size() == 1 && extent_of(product.rows) <= extent_of(product.columns)) {
        product = product.swapped();
    }
    const auto column_axis = product.columns.back();
    product.columns.pop_back();
    std::ranges::move(std::exchange(product.columns, {column_axis}), std::back_inserter(product.batch));
    const auto rows = extent_of(product.rows);
    const auto& columns = nest_.rows[column_axis];
    const auto block = choose_blocking({extent_of(product.batch).largest(), rows.largest(), columns.largest(),
                                        step.extents[outer_depth].largest(), taps_of(step).fixed()},
                                       knobs_, hardware_, cores_);
    for (const auto axis : product.batch) code_.loops.push_back({index_name(nest_, axis), nest_.rows[axis]});
    code_.loops.push_back({"first_row", rows, block.rows});
    code_.loops.push_back({"first_column", columns, block.columns});

    const auto accesses = epilogue_accesses(plan_, nest_);
    const bool is_turned = accesses.back().strides[product.rows.back()] == 1;
    const bool prefetches =
        knobs_.prefetch != 0 && product.left.strides[product.rows.back()] < product.left.strides[outer_depth];
    body_.open("static constexpr Blocking kBlocking");
    body_.line(".rows = {}, .columns = {}, .depth = {}, .taps = {},", block.rows, block.columns, block.depth,
               taps_of(step));
    body_.line(".tile_rows = {}, .tile_vectors = {},", block.tile_rows, block.tile_vectors);
    body_.line(".keeps_sums = {}, .turns = {}, .prefetches = {},", step.extents[outer_depth] > block.depth,
               is_turned, prefetches);
    body_.close(";");
    body_.open("const Product product");
    body_.line(".rows = {}, .columns = {}, .depth = {},", rows.text(), columns.text(),
               step.extents[outer_depth].text());
    body_.line(".column_stride = {}, .depth_stride = {}, .run = {},",
               product.right.strides[column_axis].text(), product.right.strides[outer_depth].text(),
               run_of_rows(nest_, product.rows, accesses).text());
    body_.close(";");

    const auto right = pointer(without(without(product.right, product.depth), product.columns));
    body_.open("const auto left_row = [&](uint64_t row)");
    unflatten("row", product.rows, {product.left});
    body_.line("return {};", pointer(without(product.left, product.depth)));
    body_.close(";");
    write_depth_walk(product);
    write_epilogue(product, is_turned ? product.rows.back() : column_axis);
    body_.call(
        "multiply_block<kBlocking>",
        {"product", "first_row", "first_column", "left_row", right, "over_depth", "result_at", "epilogue"},
        ";");
}

/// A function that gives each term's place in both operands, over a stretch of the first axis of depth.
void NestWriter::write_depth_walk(const Contraction& product) {
    const auto& extents = nest_.steps.front().extents;
    body_.open("const auto over_depth = [&](int64_t first, int64_t end, auto term)");
    for (const auto axis : product.depth) {
        const bool is_first = axis == product.depth.front();
        // Unrolled whole, a short loop makes GCC load the panel again for each multiply-add.
        if (axis == product.depth.back())
            body_.line("#pragma GCC unroll {}", extents[axis] < kShortestUnrolledLoop ? 1 : 4);
        body_.open("for (int64_t {0} = {1}; {0} < {2}; ++{0})", index_name(nest_, axis),
                   is_first ? "first" : "0", is_first ? "end" : extents[axis].text());
    }
    const auto place_in = [&](Access operand) {
        operand.offset = 0;
        return address(nest_, without(operand, axis_range(0, nest_.rows.size())));
    };
    body_.line("term({}, {});", place_in(product.left), place_in(product.right));
    body_.close_blocks(product.depth.size());
    body_.close(";");
}

void NestWriter::write_epilogue(const Contraction& product, std::size_t lane_axis) {
    const auto accesses = epilogue_accesses(plan_, nest_);
    const bool is_turned = lane_axis != product.columns.back();
    const auto column = index_name(nest_, product.columns.back());
    may_stream_ = !is_turned;
    body_.open("const auto result_at = [&](uint64_t row, int64_t {})", column);
    unflatten("row", product.rows, accesses);
    body_.line("return {};", pointer(accesses.back()));
    body_.close(";");

    body_.open("const auto epilogue = [&](uint64_t row, int64_t {}, const float* sums, int64_t count)",
               column);
    unflatten("row", product.rows, accesses);
    body_.open("cover<1>(count, [&, first = {}](int64_t along, auto lanes)", index_name(nest_, lane_axis));
    body_.line("const int64_t {} = first + along;", index_name(nest_, lane_axis));
    for (const auto& step : nest_.steps) {
        const auto buffer = step.store.buffer;
        body_.line("const Vec {} = {};", row_value(buffer),
                   step.reduces() ? "load(sums + along, lanes)" : value_of(step, lane_axis));
        in_registers_.insert(buffer);
        if (plan_.escapes(nest_, buffer)) store(step.store, lane_axis, row_value(buffer));
    }
    body_.close(");");
    body_.close(";");
}

}  // namespace evokernel::compiler
