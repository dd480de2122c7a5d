#include "core/backend/ascend/emit/kernel.h"

namespace evokernel::compiler {
namespace {

Size pieces_of(const SharedAxis& axis) {
    const auto most = divide_up(axis.extent.largest(), axis.step);
    if (axis.step == 1) return axis.extent;
    if (axis.extent.is_fixed() || most == 1) return most;
    return Size(Symbol{fmt::format("({} / {})", axis.extent + (axis.step - 1), axis.step), 1, most});
}

}  // namespace

const std::string& AscendKernel::tensor(const Plan& plan, BufferId buffer) {
    arguments.insert(buffer);
    return plan.buffers[buffer].name;
}

std::string AscendKernel::place(const Plan& plan, const Nest& nest, const Access& access) {
    return address(nest, access, [&](BufferId buffer, const std::string& where) {
        return fmt::format("{}.GetValue({})", tensor(plan, buffer), where);
    });
}

std::string AscendKernel::number(const Plan& plan, const Nest& nest, const Access& access) {
    const auto type = ascend_type(access.type);
    if (access.counts()) return fmt::format("{}({})", type, place(plan, nest, access));
    auto text = fmt::format("{}.GetValue({})", tensor(plan, access.buffer), place(plan, nest, access));
    if (plan.buffers[access.buffer].dtype == access.type) return text;
    switch (plan.buffers[access.buffer].dtype) {
        case DType::Float16: return fmt::format("float({})", text);
        case DType::BFloat16: return fmt::format("ToFloat({})", text);
        default: return fmt::format("{}(int64_t({}))", type, text);
    }
}

void open_parts(AscendKernel& kernel, const std::vector<SharedAxis>& axes, std::int64_t cores) {
    Extents counts;
    for (const auto& axis : axes) counts.push_back(pieces_of(axis));
    const auto parts = element_count(counts);
    const auto strides = dense_strides(counts);
    kernel.blocks = parts.is_fixed() || cores == 1 || parts.lower_bound() >= cores
                        ? std::to_string(std::min(cores, parts.largest()))
                        : fmt::format("uint32_t({0} < {1} ? {0} : {1})", parts.text(), cores);
    auto& code = kernel.body;
    code.open("for (int64_t part = GetBlockIdx(); part < {}; part += GetBlockNum())", parts.text());
    for (std::size_t i = 0; i < axes.size(); ++i) {
        auto start = strides[i] == 1 ? "part" : fmt::format("part / {}", strides[i]);
        if (strides[i] * counts[i] != parts) start += fmt::format(" % {}", counts[i]);
        if (axes[i].step != 1) start += " * " + axes[i].step_name;
        code.line("const int64_t {} = {};", axes[i].index, counts[i] == 1 ? "0" : start);
    }
}

std::string_view ascend_type(DType type) {
    return type == DType::Bool ? "uint8_t" : element_type(type, "half", "bfloat16_t");
}

}  // namespace evokernel::compiler
