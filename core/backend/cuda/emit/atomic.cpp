#include <algorithm>

#include "core/backend/cuda/emit/elements.h"
#include "core/compiler/ir/axes.h"

namespace evokernel::compiler::cuda {

std::optional<Kernel> atomic_kernel(Unit& unit, const Nest& nest) {
    const auto& step = nest.steps.front();
    const auto addend = addend_of(step);
    if (unit.knobs.atomics == 0 || !addend || !nest.has_own_axes(step) ||
        unit.plan.buffers[step.store.buffer].dtype != DType::Float32)
        return std::nullopt;

    auto order = axis_range(0, step.extents.size());
    if (const auto load = main_load(*addend, step.extents))
        std::ranges::stable_sort(order, std::greater{},
                                 [&](std::size_t axis) { return load->strides[axis].largest(); });
    Kernel kernel{.description = "A thread for each term of a scatter, which it adds atomically.",
                  .threads = block_threads(unit.knobs)};
    kernel.blocks = parts_covering(step.iterations(), kernel.threads);
    kernel.body.line("const Index term = Index(blockIdx.x) * kThreads + threadIdx.x;");
    kernel.body.line("if (term >= {}) return;", step.iterations().text());
    Elements elements(unit, nest, kernel);
    elements.unflatten("term", order, step.extents);
    elements.for_each_lane(*addend, [&](const std::string& value) {
        return fmt::format("atomicAdd(&{}, {})", elements.place(step.store), value);
    });
    return kernel;
}

}  // namespace evokernel::compiler::cuda
