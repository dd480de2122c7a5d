#include "core/compiler/emit/ascend/kernel.h"

namespace evokernel::compiler {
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

AscendKernel scalar_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic) {
    AscendKernel kernel{"One element at a time, on one core."};
    auto& code = kernel.body;
    const auto load = [&](const Access& access) {
        return nest.is_row_value(access.buffer) ? row_variable(plan.buffers[access.buffer])
                                                : kernel.number(plan, nest, access);
    };
    const auto store = [&](const Access& access, const std::string& value) {
        code.call(kernel.tensor(plan, access.buffer) + ".SetValue",
                  {kernel.place(plan, nest, access), converted(value, plan.buffers[access.buffer].dtype)},
                  ";");
    };

    for (std::size_t axis = 0; axis < nest.rows.size(); ++axis)
        code.open_loop(index_name(nest, axis), nest.rows[axis]);
    for (const auto& step : nest.steps) {
        const auto result = row_variable(plan.buffers[step.store.buffer]);
        const bool accumulates = step.reduces() || step.kind == StepKind::Scan;
        const bool is_held = nest.gives_row_value(step) && (step.reduces() || nest.reads(step.store.buffer));
        if (accumulates) {
            arithmetic.need("ascend/accumulator.h");
            code.line("Accumulator<{}> {}_terms;", reduction_name(step.reduction), result);
        }
        for (auto axis = nest.rows.size(); axis < step.extents.size(); ++axis) {
            code.open_loop(index_name(nest, axis), step.extents[axis]);
        }
        auto value = arithmetic.write(code, step.value, load);
        if (accumulates)
            code.line("{}_terms.add({});", result, std::exchange(value, result + "_terms.result()"));
        if (!is_held) store(step.store, value);
        code.close_blocks(step.extents.size() - nest.rows.size());

        if (!is_held) continue;
        code.line("const float {} = {};", result, value);
        if (plan.escapes(nest, step.store.buffer)) store(step.store, result);
    }
    code.close_blocks(nest.rows.size());
    return kernel;
}

}  // namespace evokernel::compiler
