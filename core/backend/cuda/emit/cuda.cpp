#include "core/backend/cuda/cuda.h"

#include <algorithm>

#include "core/backend/cuda/emit/kernel.h"
#include "core/backend/language/language.h"
#include "core/base/text.h"
#include "core/compiler/emit/workspace.h"

namespace evokernel::compiler {
namespace cuda {
namespace {

// Half of what 32 bits hold, since a block's last threads count past the end.
constexpr std::int64_t kLargestNarrowIndex = std::int64_t{1} << 30;
constexpr std::int64_t kUsualWarps = 8;

/// A bound on every address and every count of threads or terms in `step`.
std::int64_t reach_of(const Plan& plan, const Step& step) {
    auto reach = step.kind == StepKind::Plain
                     ? std::max(step.results().upper_bound(), step.terms().upper_bound())
                     : step.iterations().upper_bound();
    for (const auto& access : step.accesses()) {
        auto farthest = access.offset.magnitude();
        for (std::size_t axis = 0; axis < step.extents.size(); ++axis)
            farthest += access.strides[axis].magnitude() * (step.extents[axis] - 1);
        reach = std::max({reach, farthest.largest(), plan.buffers[access.buffer].elements.upper_bound()});
    }
    return reach;
}

std::string preamble(const Plan& plan) {
    std::string text = "#include <cstddef>\n#include <cstdint>\n#include <type_traits>\n";
    if (std::ranges::count(plan.buffers, DType::Float16, &Buffer::dtype) > 0)
        text += "#include <cuda_fp16.h>\n";
    if (std::ranges::count(plan.buffers, DType::BFloat16, &Buffer::dtype) > 0)
        text += "#include <cuda_bf16.h>\n";
    std::int64_t reach = 0;
    for (const auto& nest : plan.nests) {
        for (const auto& step : nest.steps) reach = std::max(reach, reach_of(plan, step));
    }
    return text +
           fmt::format("\nusing Index = {};\n\n", reach <= kLargestNarrowIndex ? "int32_t" : "int64_t");
}

Kernel kernel_for(Unit& unit, const Nest& nest) {
    for (const auto form : {exact_kernel, product_kernel, transpose_kernel, atomic_kernel}) {
        if (auto kernel = form(unit, nest)) return std::move(*kernel);
    }
    return row_kernel(unit, nest);
}

void write_function(Code& code, const Plan& plan, const Nest& nest, const Kernel& kernel) {
    std::vector<std::string> parameters;
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        const bool is_written = nest.writer_of(id) != nullptr;
        // With __restrict__, a read of what another thread wrote could be moved across the barrier.
        const bool is_shared = (is_written && nest.reads(id)) || plan.is_aliased(nest, id);
        parameters.push_back(fmt::format("{}{}* {}{}", is_written ? "" : "const ", type_name(buffer.dtype),
                                         is_shared ? "" : "__restrict__ ", buffer.name));
    }
    for (const auto& size : plan.sizes) parameters.push_back("Index " + size.name);
    code.line("// {}", kernel.description);
    code.open_function(
        fmt::format("__global__ void __launch_bounds__({}) {}", kernel.threads, plan.name_of(nest)),
        parameters);
    code.line("constexpr int kThreads = {};", kernel.threads);
    code.append(kernel.body);
    code.close();
    code.line("");
}

void declare_pointer(Code& code, const Plan& plan, BufferId id, const WorkspaceLayout& workspace) {
    const auto& buffer = plan.buffers[id];
    const bool is_input = buffer.storage == Storage::Input;
    code.line("auto* {} = static_cast<{}{}*>({};", buffer.name, is_input ? "const " : "",
              type_name(buffer.dtype),
              buffer.storage == Storage::Temporary
                  ? fmt::format("workspace) + {}", workspace.offsets.at(id) / element_bytes(buffer.dtype))
                  : fmt::format("{}[{}])", is_input ? "in" : "out", buffer.position));
}

void write_launch(Code& code, const Plan& plan, const Nest& nest, const Kernel& kernel) {
    std::vector<std::string> arguments;
    arguments.reserve(kernel.arguments.size() + plan.sizes.size());
    for (const auto id : kernel.arguments) arguments.push_back(plan.buffers[id].name);
    for (const auto& size : plan.sizes) arguments.push_back(size.name);
    // CUDA refuses an empty grid.
    const bool may_be_empty = nest.steps.front().iterations().lower_bound() < 1;
    if (may_be_empty) code.open("if ({} > 0)", kernel.blocks);
    code.call(fmt::format("{}<<<{}, {}, 0, queue>>>", plan.name_of(nest), kernel.blocks, kernel.threads),
              arguments, ";");
    if (may_be_empty) code.close();
}

}  // namespace

std::string_view type_name(DType type) { return element_type(type, "__half", "__nv_bfloat16"); }

std::string parts_covering(const Size& whole, std::int64_t part) {
    if (whole.is_fixed()) return std::to_string(divide_up(whole.fixed(), part));
    if (whole % part == 0) return fmt::format("{}", whole / part);
    return fmt::format("({} / {})", whole + (part - 1), part);
}

std::int64_t block_threads(const Knobs& knobs) {
    return kWarp * power_of_two_above(knobs.block_warps != 0 ? knobs.block_warps : kUsualWarps);
}

}  // namespace cuda

namespace {

/// CUDA C++, with a kernel launch for each nest.
std::string emit_cuda(const Plan& plan, const Knobs& knobs, const Hardware& hardware) {
    cuda::Unit unit{plan, knobs, hardware};
    unit.helpers.need("cuda/basics.h");
    unit.helpers.need("math/extremes.h");
    unit.helpers.need_for_addresses(plan);
    Code code;
    std::vector<cuda::Kernel> kernels;
    std::set<BufferId> used;
    for (const auto& nest : plan.nests) {
        const auto& kernel = kernels.emplace_back(cuda::kernel_for(unit, nest));
        cuda::write_function(code, plan, nest, kernel);
        used.insert(kernel.arguments.begin(), kernel.arguments.end());
    }
    // Left out otherwise, so that the knob changes no kernel that it cannot affect.
    if (contains(code.text(), "exponential(") || contains(code.text(), "logarithm("))
        unit.helpers.need(knobs.fast_math != 0 ? "cuda/fast_powers.h" : "cuda/exact_powers.h");
    for (const std::string_view rounding : {"round_to_float16", "round_to_bfloat16"}) {
        if (contains(code.text(), rounding)) unit.helpers.need(fmt::format("cuda/{}.h", rounding));
    }

    const WorkspaceLayout workspace(plan, used);
    open_run(code, plan, workspace.shared_bytes, true);
    if (!kernels.empty()) code.line("const auto queue = static_cast<cudaStream_t>(stream);");
    for (const auto id : used) cuda::declare_pointer(code, plan, id, workspace);
    for (std::size_t i = 0; i < kernels.size(); ++i)
        cuda::write_launch(code, plan, plan.nests[i], kernels[i]);
    code.close();
    return cuda::preamble(plan) + unit.helpers.helpers() + code.text();
}

}  // namespace
}  // namespace evokernel::compiler

evokernel::Language evokernel::cuda_language() {
    return {.extension = ".cu",
            .name = "CUDA C++",
            .contract = "contract-cuda",
            .dialect = {.emit = compiler::emit_cuda, .parts_per_core = 8}};
}
