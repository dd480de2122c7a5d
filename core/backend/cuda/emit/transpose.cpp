#include "core/backend/cuda/emit/elements.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cuda {
namespace {

constexpr std::int64_t kLinesAtOnce = 8;

}  // namespace

std::optional<Kernel> transpose_kernel(Unit& unit, const Nest& nest) {
    const auto& step = nest.steps.front();
    const auto read_axis = transposed_axis(step);
    if (unit.knobs.shared_transpose == 0 || !read_axis || nest.steps.size() > 1) return std::nullopt;
    const auto write_axis = nest.rows.size() - 1;
    auto others = axis_range(0, write_axis);
    std::erase(others, *read_axis);
    const auto planes = element_count(pick(nest.rows, others));
    const auto tiles_read = parts_covering(nest.rows[*read_axis], kWarp);
    const auto tiles_written = parts_covering(nest.rows[write_axis], kWarp);

    Kernel kernel{
        .description =
            "A block reads a tile along one axis, turns it in shared memory, and writes it along another.",
        .blocks = fmt::format("{} * {} * {}", tiles_read, tiles_written, planes),
        .threads = kWarp * kLinesAtOnce};
    Elements elements(unit, nest, kernel);
    auto& body = kernel.body;
    body.line("__shared__ float tile[32][33];  // the padding keeps a column out of a single bank");
    body.line("const Index tiles_read = {}, tiles_written = {};", tiles_read, tiles_written);
    body.line("const Index first_read = Index(blockIdx.x) / tiles_written % tiles_read * 32;");
    body.line("const Index first_written = Index(blockIdx.x) % tiles_written * 32;");
    if (planes != 1) body.line("const Index plane = Index(blockIdx.x) / tiles_written / tiles_read;");
    elements.unflatten("plane", others, nest.rows);
    body.line("const int lane = threadIdx.x % 32;");

    const auto open_lines = [&](std::string_view read, std::string_view written) {
        const auto along = index_name(nest, *read_axis);
        const auto across = index_name(nest, write_axis);
        body.open("for (int line = threadIdx.x / 32; line < 32; line += kThreads / 32)");
        body.line("const Index {} = first_read + {}, {} = first_written + {};", along, read, across, written);
        body.line("if ({} >= {} || {} >= {}) continue;", along, nest.rows[*read_axis].text(), across,
                  nest.rows[write_axis].text());
    };
    open_lines("lane", "line");
    elements.for_each_lane(step.value,
                           [](const std::string& value) { return "tile[line][lane] = " + value; });
    body.close();
    body.line("__syncthreads();");
    open_lines("line", "lane");
    elements.store(step.store, "tile[lane][line]");
    body.close();
    return kernel;
}

}  // namespace evokernel::compiler::cuda
