#include "core/compiler/emit/ascend/kernel.h"

namespace evokernel::compiler {

AscendKernel scalar_kernel(const Plan& plan, const Nest& nest, Arithmetic& arithmetic) {
    AscendKernel kernel;
    auto& code = kernel.body;
    const auto tensor = [&](BufferId buffer) {
        kernel.arguments.insert(buffer);
        return plan.buffers[buffer].name;
    };
    const Subscript subscript = [&](BufferId buffer, const std::string& place) {
        return fmt::format("{}.GetValue({})", tensor(buffer), place);
    };
    const auto load = [&](const Access& access) {
        const auto& buffer = plan.buffers[access.buffer];
        if (nest.is_row_value(access.buffer)) return row_variable(buffer);
        const auto text = element(nest, access, subscript);
        return buffer.dtype == DType::Float32 ? text : fmt::format("float(int64_t({}))", text);
    };
    const auto store = [&](const Access& access, const std::string& value) {
        const bool is_float = plan.buffers[access.buffer].dtype == DType::Float32;
        code.call(tensor(access.buffer) + ".SetValue",
                  {address(nest, access, subscript), is_float ? value : fmt::format("int64_t({})", value)},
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
