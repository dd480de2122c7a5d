#include "core/backend/cpu/emit/nest_writer.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kStackElements = 256 << 10;

// Without vectors, a sum still needs several running values, or it waits on every addition.
constexpr std::int64_t kScalarRunningValues = 8;

/// Whether each row's share of the step's buffer is one run of memory.
bool has_contiguous_rows(const Nest& nest, const Step& step) {
    Size span = 1;
    for (auto axis = nest.rows.size(); axis < step.extents.size(); ++axis)
        span += step.store.strides[axis] * (step.extents[axis] - 1);
    return span == nest.own_iterations(step) && step.store.offset == 0;
}

/// The step with the most arithmetic, during which memory would otherwise sit idle.
const Step& busiest_step(const Nest& nest) {
    return *std::ranges::max_element(nest.steps, {}, [&](const Step& step) {
        std::int64_t work = 0;
        for (const auto& instruction : linearise(step.value))
            work += instruction.op >= Op::SquareRoot ? 10 : 1;
        return work * step.iterations().largest();
    });
}

}  // namespace

void NestWriter::write_row() {
    code_.description = "One row, with vectors along it.";
    for (std::size_t axis = 0; axis < nest_.rows.size(); ++axis)
        code_.loops.push_back({index_name(nest_, axis), nest_.rows[axis]});
    std::int64_t stack_left = kStackElements;
    for (const auto& step : nest_.steps) {
        const auto buffer = step.store.buffer;
        const auto elements = nest_.own_iterations(step).upper_bound();
        if (!nest_.gives_row_value(step) && !plan_.escapes(nest_, buffer) &&
            has_contiguous_rows(nest_, step) && elements <= stack_left) {
            stack_left -= elements;
            row_scratch_.insert(buffer);
            body_.line("alignas(64) float {}[{}];", plan_.buffers[buffer].name, elements);
        }
        write_row_step(step);
    }
}

void NestWriter::write_row_step(const Step& step) {
    const auto last = step.extents.size() - 1;
    const auto lane_axis = nest_.has_own_axes(step) ? std::optional(last) : std::nullopt;
    const auto write_value = [&] {
        write_prefetch(step);
        return value_of(step, lane_axis);
    };
    const auto over_last_axis =
        fmt::format("({}, [&](int64_t {}, auto lanes)", step.extents[last].text(), index_name(nest_, last));
    const auto result = row_value(step.store.buffer);
    const auto combiner = reduction_name(step.reduction);

    if (!lane_axis) {
        body_.line("const Vec {} = {};", result, write_value());
    } else if (step.kind == StepKind::Scatter) {
        const auto opened = open_own_loops(step, last + 1);
        store(step.store, std::nullopt, value_of(step, std::nullopt));
        body_.close_blocks(opened);
    } else if (step.kind == StepKind::Scan) {
        arithmetic_.need("cpu/scan.h");
        body_.line("Scan<{}> scan;", combiner);
        body_.open("sweep<{}>{}", unroll(), over_last_axis);
        store(step.store, lane_axis, fmt::format("scan.next({})", write_value()));
        body_.close(");");
    } else if (!step.reduces()) {
        const auto opened = open_own_loops(step, last);
        body_.open("cover<{}>{}", unroll(), over_last_axis);
        store(step.store, lane_axis, write_value());
        body_.close(");");
        body_.close_blocks(opened);
    } else {
        arithmetic_.need("cpu/reduce.h");
        const auto opened = last - nest_.rows.size();
        if (opened > 0) {
            arithmetic_.need("math/running.h");
            body_.line("Running<{}> {}_parts;", combiner, result);
        }
        open_own_loops(step, last);
        body_.open("const Vec {} = reduce<{}, {}>{}", opened > 0 ? "part" : result, combiner,
                   knobs_.vectorize != 0 ? unroll() : kScalarRunningValues, over_last_axis);
        body_.line("return {};", write_value());
        body_.close(");");
        if (opened > 0) body_.line("take({}_parts, part);", result);
        body_.close_blocks(opened);
        if (opened > 0) body_.line("const Vec {0} = result_of({0}_parts);", result);
    }
    if (!nest_.gives_row_value(step)) return;
    in_registers_.insert(step.store.buffer);
    if (plan_.escapes(nest_, step.store.buffer)) store(step.store, std::nullopt, result);
}

/// The first pass reads each row from memory. The busiest one walks the same elements a row ahead, or, if it
/// is that first pass, a little ahead.
void NestWriter::write_prefetch(const Step& step) {
    const auto& first = nest_.steps.front();
    if (knobs_.prefetch == 0 || knobs_.vectorize == 0 || &step != &busiest_step(nest_) ||
        first.extents != step.extents)
        return;
    for (auto access : loads_of(first.value)) {
        const auto row_stride = access.strides[nest_.rows.size() - 1];
        const bool is_in_memory = !access.counts() && plan_.buffers[access.buffer].slice_depth == 0;
        if (!is_in_memory || !access.lookups.empty() || (row_stride == 0 && nest_.rows.back() != 1) ||
            access.strides.back() != 1)
            continue;
        access.offset += &step == &first ? kPrefetchElements : row_stride;
        body_.line("__builtin_prefetch({}, 0, 2);", pointer(access));
    }
}

}  // namespace evokernel::compiler
