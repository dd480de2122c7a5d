#include "core/backend/ascend/ascend.h"

#include "core/backend/ascend/emit/cube.h"
#include "core/backend/ascend/format/format.h"
#include "core/backend/language/language.h"
#include "core/compiler/emit/workspace.h"

namespace evokernel::compiler {
namespace {

// More scalar work than this takes minutes to verify, so even a draft has tiles or the cube there.
constexpr std::int64_t kMostScalarIterations = 1 << 24;
constexpr std::int64_t kMostScalarProducts = 1 << 21;

constexpr std::string_view kCubeHeaders =
    "#define ASCENDC_CUBE_ONLY\n#include \"kernel_operator.h\"\n#include \"lib/matmul_intf.h\"\n\n";

/// A scatter that only adds can take its terms in any order, so it is a map whose copies out are atomic.
std::optional<Nest> in_any_order(const Plan& plan, const Nest& nest) {
    const auto& step = nest.steps.front();
    const auto addend = addend_of(step);
    if (!addend || step.store.lookups.empty() || plan.buffers[step.store.buffer].dtype != DType::Float32)
        return std::nullopt;
    return Nest{step.extents, {{step.extents, step.extents.size(), {}, *addend, step.store}}};
}

std::int64_t iterations_of(const Plan& plan, const std::function<bool(const Step&)>& is_counted) {
    std::int64_t total = 0;
    for (const auto& nest : plan.nests) {
        for (const auto& step : nest.steps) total += is_counted(step) ? step.iterations().largest() : 0;
    }
    return total;
}

AscendKernel kernel_for(const Plan& plan, const Nest& nest, const Knobs& knobs, const Hardware& hardware,
                        Arithmetic& arithmetic) {
    arithmetic.restart();
    if (nest.is_exact()) return exact_kernel(plan, nest, arithmetic);
    if (auto product = as_cube_product(plan, nest, knobs))
        return cube_kernel(plan, nest, *product, knobs.parallel != 0 ? hardware.cores / 2 : 1, arithmetic);

    const auto unordered = knobs.atomics != 0 ? in_any_order(plan, nest) : std::nullopt;
    auto kernel = knobs.vectorize != 0
                      ? vector_kernel(plan, unordered ? *unordered : nest, knobs, hardware, arithmetic)
                      : std::nullopt;
    return kernel ? std::move(*kernel) : scalar_kernel(plan, nest, arithmetic);
}

/// The tensors that pass through one vector kernel and no other, where they are too large for L2 to help.
std::set<BufferId> streamed_buffers(const Plan& plan, const Hardware& hardware) {
    std::set<BufferId> streamed;
    std::int64_t bytes = 0;
    for (BufferId id = 0; id < plan.buffers.size(); ++id) {
        const auto& buffer = plan.buffers[id];
        Size touched = 0;
        for (const auto& nest : plan.nests) {
            for (const auto& step : nest.steps) touched += step.touches(id) ? step.iterations() : 0;
        }
        if (touched != buffer.elements ||
            (buffer.storage != Storage::Input && buffer.storage != Storage::Output))
            continue;
        streamed.insert(id);
        bytes += buffer.most_bytes();
    }
    return bytes > hardware.shared_cache_bytes ? streamed : std::set<BufferId>{};
}

void write_kernel(Code& code, const Plan& plan, const Nest& nest, const AscendKernel& kernel,
                  const std::set<BufferId>& streamed) {
    const bool is_cube = !kernel.tiling.empty();
    std::vector<std::string> parameters;
    parameters.reserve(kernel.arguments.size());
    for (const auto id : kernel.arguments) parameters.push_back("GM_ADDR gm_" + plan.buffers[id].name);
    for (const auto& size : plan.sizes) parameters.push_back("int64_t " + size.name);
    if (is_cube) parameters.emplace_back("TCubeTiling tiling");
    code.line("// {}", kernel.summary);
    code.open_function("extern \"C\" __global__ __aicore__ void " + plan.name_of(nest), parameters);
    code.line("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{}_ONLY);", is_cube ? "AIC" : "AIV");
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        const auto type = ascend_type(buffer.dtype);
        code.line("GlobalTensor<{}> {};", type, buffer.name);
        code.line("{0}.SetGlobalBuffer((__gm__ {1}*)gm_{0}, {2});", buffer.name, type,
                  buffer.elements.text());
        if (streamed.contains(id))
            code.line("{}.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);", buffer.name);
    }
    code.append(kernel.body);
    code.close();
    code.line("");
}

std::string device_pointer(BufferId id, const Buffer& buffer, const WorkspaceLayout& workspace) {
    if (buffer.storage == Storage::Temporary)
        return fmt::format("(uint8_t*)workspace + {}", workspace.offsets.at(id));
    return fmt::format("(uint8_t*){}[{}]", buffer.storage == Storage::Input ? "in" : "out", buffer.position);
}

/// Ascend C, with a kernel launch for each nest.
std::string emit_ascend(const Plan& plan, const Knobs& schedule, const Hardware& hardware) {
    auto knobs = schedule;
    if (iterations_of(plan, [](const Step& step) { return as_contraction(step).has_value(); }) >
        kMostScalarProducts)
        knobs.gemm = 1;
    const auto packed = with_matrices_packed(plan, knobs);
    if (iterations_of(packed, [&](const Step& step) { return !suits_cube(step, knobs); }) >
        kMostScalarIterations) {
        knobs.vectorize = 1;
        if (knobs.tile_percent == 0) knobs.tile_percent = 100;
    }
    const auto streamed =
        knobs.stream != 0 && knobs.vectorize != 0 ? streamed_buffers(packed, hardware) : std::set<BufferId>{};
    Arithmetic arithmetic(false);
    arithmetic.need("ascend/scalar.h");
    arithmetic.need_for_addresses(packed);
    Code code;
    std::vector<AscendKernel> kernels;
    std::set<BufferId> used;
    for (const auto& nest : packed.nests) {
        kernels.push_back(kernel_for(packed, nest, knobs, hardware, arithmetic));
        write_kernel(code, packed, nest, kernels.back(), streamed);
        used.insert(kernels.back().arguments.begin(), kernels.back().arguments.end());
    }
    const WorkspaceLayout workspace(packed, used);
    open_run(code, packed, workspace.shared_bytes, true);
    bool uses_cube = false;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        std::vector<std::string> arguments;
        for (const auto id : kernels[i].arguments)
            arguments.push_back(device_pointer(id, packed.buffers[id], workspace));
        for (const auto& size : packed.sizes) arguments.push_back(size.name);
        if (!kernels[i].tiling.empty()) {
            arguments.push_back(kernels[i].tiling);
            uses_cube = true;
        }
        code.call(
            fmt::format("{}<<<{}, nullptr, stream>>>", packed.name_of(packed.nests[i]), kernels[i].blocks),
            arguments, ";");
    }
    code.close();
    return std::string(uses_cube ? kCubeHeaders : "") + arithmetic.helpers() + code.text();
}

}  // namespace
}  // namespace evokernel::compiler

evokernel::Language evokernel::ascend_language() {
    return {.extension = ".asc",
            .name = "Ascend C",
            .contract = "contract-ascend",
            .dialect = {.emit = compiler::emit_ascend,
                        .copies_tiles = true,
                        .has_quick_erf = false,
                        .elements_on_core = 10240,
                        .float64_refusal = "on Ascend: an AI core has no such type"},
            .telltale = "kernel_operator.h",
            .projects = ProjectFormat{"contract-ascend-project", "op_host/", "op_kernel/", read_project,
                                      six_string_project, six_string_text, departure_from_project,
                                      project_from_native, project_export}};
}
