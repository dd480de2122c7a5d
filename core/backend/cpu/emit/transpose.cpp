#include "core/backend/cpu/emit/nest_writer.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kLongestBlock = 256;

// Each index along the axis that is read may be a stream of writes. This many use up a line of what is read.
constexpr std::int64_t kMostStreams = 16;
constexpr std::int64_t kNearStride = 512;

}  // namespace

void NestWriter::write_transpose(std::size_t read_axis) {
    code_.description =
        "A block that is read along one axis, turned in registers, and written along another.";
    arithmetic_.need("cpu/transpose.h");
    may_stream_ = false;  // it writes half a line at a time
    const auto& step = nest_.steps.front();
    const auto write_axis = nest_.rows.size() - 1;
    std::vector<std::string> ranges;
    for (std::size_t axis = 0; axis <= write_axis; ++axis) {
        const auto index = index_name(nest_, axis);
        const auto& extent = nest_.rows[axis];
        if (axis != read_axis && axis != write_axis) {
            code_.loops.push_back({index, extent});
            continue;
        }
        const auto block =
            axis == read_axis && step.store.strides[axis] >= kNearStride ? kMostStreams : kLongestBlock;
        code_.loops.push_back({"first_" + index, extent, block});
        const auto length = extent <= block ? extent.text()
                            : extent % block == 0
                                ? std::to_string(block)
                                : fmt::format("least({}, {} - first_{})", block, extent, index);
        ranges.push_back(fmt::format("{{first_{}, {}}}", index, length));
    }
    const auto indices =
        fmt::format("int64_t {}, int64_t {}", index_name(nest_, read_axis), index_name(nest_, write_axis));
    body_.open("const auto compute = [&]({}, auto lanes)", indices);
    body_.line("return {};", value_of(step, read_axis));
    body_.close(";");
    body_.open("const auto write = [&]({}, Vec value, auto lanes)", indices);
    store(step.store, write_axis, "value");
    body_.close(";");
    body_.call("transpose_block", {ranges[0], ranges[1], "compute", "write"}, ";");
}

}  // namespace evokernel::compiler
