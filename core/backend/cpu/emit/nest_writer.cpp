#include "core/backend/cpu/emit/nest_writer.h"

#include "core/compiler/emit/exact.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler {

namespace {

/// A line that takes both streamed and ordinary stores is slower than either, so runs must be aligned or
/// long.
bool fills_lines(const Access& access, std::size_t lane_axis) {
    constexpr std::int64_t kLine = 16;
    constexpr std::int64_t kLongRun = 1024;
    return std::ranges::all_of(axis_range(0, access.strides.size()), [&](std::size_t axis) {
        return axis == lane_axis || access.strides[axis] % kLine == 0 || access.strides[axis] >= kLongRun;
    });
}

}  // namespace

NestCode NestWriter::write() && {
    arithmetic_.restart();
    const auto product = as_contraction(nest_.steps.front());
    const auto read_axis = transposed_axis(nest_.steps.front());
    if (nest_.is_exact()) {
        write_exact();
    } else if (product && knobs_.gemm != 0 && knobs_.vectorize != 0 && suits_product()) {
        write_product(*product);
    } else if (read_axis && knobs_.vectorize != 0 && nest_.steps.size() == 1) {
        write_transpose(*read_axis);
    } else if (nest_.spans_rows(hardware_.vector_lanes)) {
        write_tile();
    } else {
        write_row();
    }
    return std::move(code_);
}

void NestWriter::write_exact() {
    code_.description = "One element at a time, in the task's own types.";
    for (std::size_t axis = 0; axis < nest_.rows.size(); ++axis)
        code_.loops.push_back({index_name(nest_, axis), nest_.rows[axis]});
    const auto store = [&](const Access& access, const std::string& value) {
        body_.line("{} = static_cast<{}>({});", place(access), type_of(plan_.buffers[access.buffer]), value);
    };
    write_exact_row(body_, nest_, Maths::Builtins,
                    {[&](const Access& access) { return place(access); }, store}, arithmetic_);
}

std::size_t NestWriter::open_own_loops(const Step& step, std::size_t end_axis) {
    for (auto axis = nest_.rows.size(); axis < end_axis; ++axis)
        body_.open_loop(index_name(nest_, axis), step.extents[axis]);
    return end_axis - nest_.rows.size();
}

void NestWriter::unflatten(std::string_view flat_index, const Axes& axes,
                           const std::vector<Access>& accesses) {
    folded_axes_.clear();
    Size inner = 1;
    for (auto end = axes.size(); end > 0;) {
        auto first = end - 1;
        auto extent = nest_.rows[axes[first]];
        for (; first > 0 && runs_on(accesses, nest_.rows, axes[first - 1], axes[first]); --first) {
            folded_axes_.insert(axes[first - 1]);
            extent *= nest_.rows[axes[first - 1]];
        }
        body_.line("const int64_t {} = {}{}{};", index_name(nest_, axes[end - 1]), flat_index,
                   inner == 1 ? "" : fmt::format(" / {}", inner),
                   first == 0 ? "" : fmt::format(" % {}", extent));
        inner *= extent;
        end = first;
    }
}

std::string NestWriter::value_of(const Step& step, LaneAxis lane_axis) {
    return arithmetic_.write(body_, step.value, [&](const Access& access) {
        return in_registers_.contains(access.buffer) ? row_value(access.buffer) : load(access, lane_axis);
    });
}

std::string NestWriter::place(Access access) {
    access.change_all([&](Access& each) {
        for (const auto axis : folded_axes_) each.strides[axis] = 0;
    });
    if (row_scratch_.contains(access.buffer)) std::fill_n(access.strides.begin(), nest_.rows.size(), 0);
    return element(nest_, access, [&](BufferId buffer, const std::string& address) {
        if (!row_scratch_.contains(buffer)) code_.arguments.insert(buffer);
        return fmt::format("{}[{}]", plan_.buffers[buffer].name, address);
    });
}

/// A function of the lane that gives its element.
std::string NestWriter::in_each_lane(const Access& access, std::size_t lane_axis) {
    auto moved = access;
    moved.change_all([&](Access& each) { each.offset += Size(Symbol{"lane"}) * each.strides[lane_axis]; });
    return fmt::format("[&](int64_t lane) -> decltype(auto) {{ return {}; }}", place(moved));
}

std::string NestWriter::load(const Access& access, LaneAxis lane_axis) {
    if (!lane_axis || !access.varies_along(*lane_axis)) return fmt::format("splat({})", place(access));
    const auto& stride = access.strides[*lane_axis];
    if (access.looks_up_along(*lane_axis))
        return fmt::format("load_each({}, lanes)", in_each_lane(access, *lane_axis));
    if (access.counts()) return fmt::format("count_from({}, {})", place(access), stride);
    if (stride == 1) return fmt::format("load({}, lanes)", pointer(access));
    return fmt::format("gather({}, {}, lanes)", pointer(access), stride);
}

void NestWriter::store(const Access& access, LaneAxis lane_axis, const std::string& value) {
    const auto stride = lane_axis ? access.strides[*lane_axis] : 1;
    const auto* lanes = lane_axis ? "lanes" : "1";
    const auto& buffer = plan_.buffers[access.buffer];
    const bool is_final = buffer.storage == Storage::Output && buffer.dtype == DType::Float32 &&
                          !plan_.is_read(access.buffer) && !buffer.overwrites;
    if (lane_axis && access.looks_up_along(*lane_axis)) {
        body_.call("store_each", {in_each_lane(access, *lane_axis), value, lanes}, ";");
    } else if (stride != 1) {
        body_.call("scatter", {pointer(access), stride.text(), value, lanes}, ";");
    } else if (knobs_.stream != 0 && knobs_.vectorize != 0 && lane_axis && is_final && may_stream_ &&
               fills_lines(access, *lane_axis)) {
        arithmetic_.need("cpu/stream.h");
        code_.streams = true;
        body_.call("stream", {pointer(access), value, lanes}, ";");
    } else {
        body_.call("store", {pointer(access), value, lanes}, ";");
    }
}

}  // namespace evokernel::compiler
