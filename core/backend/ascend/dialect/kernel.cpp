#include "core/backend/ascend/dialect/kernel.h"

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler::ascend {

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

void open_turns(const NestJob& job, Code& code) {
    auto loops = job.loops.shared;
    const auto index_of = [&](const Loop& loop) { return index_name(job.nest, loop.axes.back()); };
    for (const auto& loop : loops) {
        if (loop.extent == 1) code.line("constexpr int64_t {} = 0;", index_of(loop));
    }
    std::erase_if(loops, [](const Loop& loop) { return loop.extent == 1; });
    const auto turns = mapped(loops, [&](const Loop& loop) {
        if (!loop.is_over_tiles()) return turns_of(loop);
        const auto count = turns_of(loop);
        code.line("const int64_t {}_tiles = {};", index_of(loop), count.substr(1, count.size() - 2));
        return index_of(loop) + "_tiles";
    });
    code.open("for (int64_t item = GetBlockIdx(); item < {}; item += {})",
              turns.empty() ? "1" : join(turns, " * "), sharers_of(job));
    for (std::size_t i = 0; i < loops.size(); ++i) {
        std::string start = "item";
        if (const std::vector inner(turns.begin() + static_cast<std::ptrdiff_t>(i) + 1, turns.end());
            !inner.empty())
            start += inner.size() == 1 ? " / " + inner.front() : fmt::format(" / ({})", join(inner, " * "));
        if (i > 0) start += " % " + turns[i];
        code.line("const int64_t {} = {}{};", index_of(loops[i]), start,
                  loops[i].is_over_tiles() ? " * " + loops[i].step_name : "");
    }
}

void name_indices(const Nest& nest, const Axes& axes, std::string_view flat, Code& code) {
    const auto extents = pick(nest.stages.front().extents, axes);
    const auto strides = dense_strides(extents);
    for (std::size_t i = 0; i < axes.size(); ++i)
        code.line("[[maybe_unused]] const int64_t {} = {}{}{};", index_name(nest, axes[i]), flat,
                  strides[i] == 1 ? "" : fmt::format(" / ({})", strides[i].text()),
                  i == 0 ? "" : fmt::format(" % ({})", extents[i].text()));
}

std::string blocks_of(const NestJob& job) {
    if (job.tiling.bind == Wish::No) return "1";
    return fmt::format("{}_sizes::blocks({})", job.name, join(mapped(job.plan.sizes, &Symbol::name), ", "));
}

std::string_view ascend_type(DType type) {
    return type == DType::Bool ? "uint8_t" : element_type(type, "half", "bfloat16_t");
}

}  // namespace evokernel::compiler::ascend
