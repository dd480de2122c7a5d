#include "core/backend/ascend/dialect/kernel.h"
#include "core/compiler/print/elements.h"

namespace evokernel::compiler::ascend {
namespace {

std::string converted(const std::string& value, DType type) {
    if (type == DType::Float32) return value;
    return fmt::format("{}({})",
                       type == DType::Float16    ? "half"
                       : type == DType::BFloat16 ? "ToBfloat16"
                                                 : "int64_t",
                       value);
}

}  // namespace

AscendKernel scalar_kernel(const NestJob& job, Helpers& helpers) {
    const auto& plan = job.plan;
    const auto& nest = job.nest;
    AscendKernel kernel{{nest.is_exact() ? "One element at a time, on one core, in the task's own types."
                                         : "One element at a time, on one core."}};
    const auto load = [&](const Access& access) { return kernel.number(plan, nest, access); };
    const auto store = [&](const Access& access, const std::string& value) {
        // An unsigned type has no cast to float.
        const auto wider = access.type == DType::UInt8 ? fmt::format("int32_t({})", value) : value;
        kernel.code.call(
            kernel.tensor(plan, access.buffer) + ".SetValue",
            {kernel.place(plan, nest, access), converted(wider, plan.buffers[access.buffer].dtype)}, ";");
    };
    Arithmetic arithmetic(helpers, false);
    for (const auto& loop : job.loops.shared) kernel.code.open_loop(loop.index, loop.extent.text());
    print_elements(job, Maths::Helpers, {load, store}, arithmetic, kernel.code);
    kernel.code.close_blocks(job.loops.shared.size());
    return kernel;
}

}  // namespace evokernel::compiler::ascend
