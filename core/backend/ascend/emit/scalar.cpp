#include "core/backend/ascend/emit/kernel.h"
#include "core/compiler/emit/exact.h"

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

void write_store(AscendKernel& kernel, const Plan& plan, const Nest& nest, const Access& access,
                 const std::string& value) {
    kernel.body.call(kernel.tensor(plan, access.buffer) + ".SetValue",
                     {kernel.place(plan, nest, access), converted(value, plan.buffers[access.buffer].dtype)},
                     ";");
}

void open_rows(Code& code, const Nest& nest) {
    for (std::size_t axis = 0; axis < nest.rows.size(); ++axis)
        code.open_loop(index_name(nest, axis), nest.rows[axis]);
}

}  // namespace

AscendKernel exact_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic) {
    AscendKernel kernel{"One element at a time, on one core, in the task's own types."};
    const auto load = [&](const Access& access) { return kernel.number(plan, nest, access); };
    const auto store = [&](const Access& access, const std::string& value) {
        const bool is_unsigned =
            nest.steps.front().value.type() == DType::UInt8;  // which has no cast to float
        write_store(kernel, plan, nest, access, is_unsigned ? fmt::format("int32_t({})", value) : value);
    };
    open_rows(kernel.body, nest);
    write_exact_row(kernel.body, nest, Maths::Helpers, {load, store}, arithmetic);
    kernel.body.close_blocks(nest.rows.size());
    return kernel;
}

AscendKernel scalar_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic) {
    AscendKernel kernel{"One element at a time, on one core."};
    auto& code = kernel.body;
    const auto load = [&](const Access& access) {
        return nest.is_row_value(access.buffer) ? row_variable(plan.buffers[access.buffer])
                                                : kernel.number(plan, nest, access);
    };
    const auto store = [&](const Access& access, const std::string& value) {
        write_store(kernel, plan, nest, access, value);
    };

    open_rows(code, nest);
    for (const auto& step : nest.steps) {
        const auto result = row_variable(plan.buffers[step.store.buffer]);
        const bool accumulates = step.reduces() || step.kind == StepKind::Scan;
        const bool is_held = nest.gives_row_value(step) && (step.reduces() || nest.reads(step.store.buffer));
        if (accumulates) {
            arithmetic.need("math/running.h");
            code.line("Running<{}> {}_terms;", reduction_name(step.reduction), result);
        }
        for (auto axis = nest.rows.size(); axis < step.extents.size(); ++axis) {
            code.open_loop(index_name(nest, axis), step.extents[axis]);
        }
        auto value = arithmetic.write(code, step.value, load);
        if (accumulates)
            code.line("take({}_terms, {});", result,
                      std::exchange(value, fmt::format("result_of({}_terms)", result)));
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
