#include "core/backend/cuda/dialect/elements.h"

namespace evokernel::compiler::cuda {

KernelBody transpose_kernel(const NestJob& job, Helpers& helpers) {
    const auto& nest = job.nest;
    const auto& stage = nest.stages.front();
    const auto& read = job.loops.shared[*job.tiling.lines];
    const auto& written = job.loops.shared.back();
    auto others = axis_range(0, nest.rows.size() - 1);
    std::erase(others, *job.tiling.lines);

    KernelBody kernel{
        {"A block reads a tile along one axis, turns it in shared memory, and writes it along another."}};
    kernel.sizes.line("constexpr int kThreads = 256;");
    Elements elements(job, helpers, kernel);
    auto& body = kernel.code;
    body.line(
        "__shared__ float tile[kWidth][kLines + 1];  // the padding keeps a column out of a single bank");
    body.line("const Index tiles_read = {}, tiles_written = {};", turns_of(read), turns_of(written));
    body.line("const Index first_read = Index(blockIdx.x) / tiles_written % tiles_read * kLines;");
    body.line("const Index first_written = Index(blockIdx.x) % tiles_written * kWidth;");
    if (element_count(pick(nest.rows, others)) != 1)
        body.line("const Index plane = Index(blockIdx.x) / tiles_written / tiles_read;");
    elements.unflatten("plane", others, nest.rows);
    const auto open_items = [&](std::string_view along, std::string_view across) {
        body.open("for (int item = threadIdx.x; item < kLines * kWidth; item += kThreads)");
        body.line("const int along = {}, across = {};", along, across);
        body.line("const Index {} = first_read + along, {} = first_written + across;", read.index,
                  written.index);
        body.line("if ({} >= {} || {} >= {}) continue;", read.index, read.extent.text(), written.index,
                  written.extent.text());
    };
    open_items("item % kLines", "item / kLines");
    body.line("tile[across][along] = {};", elements.value_of(stage.value));
    body.close();
    body.line("__syncthreads();");
    open_items("item / kWidth", "item % kWidth");
    elements.store(stage.store, "tile[across][along]");
    body.close();
    return kernel;
}

}  // namespace evokernel::compiler::cuda
