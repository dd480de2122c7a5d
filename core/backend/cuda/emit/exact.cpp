#include "core/compiler/emit/exact.h"

#include "core/backend/cuda/emit/elements.h"

namespace evokernel::compiler::cuda {

std::optional<Kernel> exact_kernel(Unit& unit, const Nest& nest) {
    if (!nest.is_exact()) return std::nullopt;
    const auto rows = element_count(nest.rows);
    Kernel kernel{.description = "A thread for each row, in the task's own types.",
                  .threads = block_threads(unit.knobs)};
    kernel.blocks = parts_covering(rows, kernel.threads);
    kernel.body.line("const Index row = Index(blockIdx.x) * kThreads + threadIdx.x;");
    kernel.body.line("if (row >= {}) return;", rows.text());
    Elements elements(unit, nest, kernel);
    elements.unflatten("row", axis_range(0, nest.rows.size()), nest.rows);
    const auto dtype_of = [&](const Access& access) { return unit.plan.buffers[access.buffer].dtype; };
    const auto load = [&](const Access& access) {
        const auto place = elements.place(access);
        return has_sixteen_bit_floats(dtype_of(access)) ? fmt::format("float({})", place) : place;
    };
    const auto store = [&](const Access& access, const std::string& value) {
        kernel.body.line("{} = static_cast<{}>({});", elements.place(access), type_name(dtype_of(access)),
                         value);
    };
    write_exact_row(kernel.body, nest, Maths::Library, {load, store}, unit.helpers);
    return kernel;
}

}  // namespace evokernel::compiler::cuda
