// Ascend C, with a kernel launch for each nest.
#include "core/backend/ascend/ascend.h"

#include "core/backend/ascend/dialect/costs.h"
#include "core/backend/ascend/dialect/cube.h"
#include "core/backend/ascend/dialect/tilings.h"
#include "core/backend/ascend/format/format.h"
#include "core/backend/language/language.h"
#include "core/base/mapped.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::ascend {
namespace {

// More scalar work than this takes minutes to verify, so even a draft has tiles or the cube there.
constexpr std::int64_t kMostScalarIterations = 1 << 24;
constexpr std::int64_t kMostScalarProducts = 1 << 21;

std::string_view needed_steps(const Plan& plan, const std::vector<Tiling>& asked) {
    std::int64_t products = 0;
    std::int64_t off_cube = 0;
    for (std::size_t i = 0; i < plan.nests.size(); ++i) {
        for (const auto& stage : plan.nests[i].stages) {
            products += asked.empty() && as_contraction(stage) ? stage.iterations().largest() : 0;
            off_cube += asked.empty() || (asked[i].is_tensorised && suits_cube(stage))
                            ? 0
                            : stage.iterations().largest();
        }
    }
    return products > kMostScalarProducts     ? "tensorise *"
           : off_cube > kMostScalarIterations ? "vectorise *"
                                              : "";
}

std::vector<Nest> restructure(Plan& plan, const Nest& nest, const Tiling& asked) {
    const auto unordered = asked.is_atomic ? in_any_order(plan, nest) : std::nullopt;
    if (unordered && !layouts_of(plan, *unordered, false).empty()) return {*unordered};
    return asked.is_tensorised ? with_matrices_packed(plan, nest, asked.shifts_taps) : std::vector<Nest>{};
}

/// The vendor's headers must know from the start whether the cube is used.
void need_basics(const Plan& /*plan*/, bool has_products, Helpers& helpers) {
    if (has_products) helpers.need("ascend/matmul.h");
    helpers.need("ascend/scalar.h");
}

std::string pointee(const Buffer& /*buffer*/, bool /*is_read_only*/) { return "uint8_t"; }

void define(const NestJob& job, const AscendKernel& kernel, Code& code) {
    const auto& plan = job.plan;
    const auto sizes = mapped(plan.sizes, [](const Symbol& size) { return "int64_t " + size.name; });
    auto constants = kernel.sizes;
    if (job.tiling.bind != Wish::No) {
        auto turns = mapped(job.loops.shared, [](const Loop& loop) { return turns_of(loop); });
        std::erase(turns, "1");
        constants.line("constexpr int32_t kCores = {};", job.tiling.sharers);
        constants.line("static uint32_t blocks({}) {{ return blocks_for(kCores, {}); }}", join(sizes, ", "),
                       join(turns, " * "));
    }
    const auto scope = write_sizes(code, job.name, "int32_t", job.loops, constants);

    auto parameters =
        mapped(kernel.arguments, [&](BufferId id) { return "GM_ADDR gm_" + plan.buffers[id].name; });
    parameters.insert(parameters.end(), sizes.begin(), sizes.end());
    if (job.tiling.product) parameters.emplace_back("TCubeTiling tiling");
    code.line("// {}", kernel.summary);
    code.open_function("extern \"C\" __global__ __aicore__ void " + job.name, parameters);
    code.line("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{}_ONLY);", job.tiling.product ? "AIC" : "AIV");
    if (!scope.empty()) code.line("using namespace {};", scope);
    const auto bypassing = job.tiling.bypasses ? passing_once(job) : std::set<BufferId>{};
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        const auto type = ascend_type(buffer.dtype);
        code.line("GlobalTensor<{}> {};", type, buffer.name);
        code.line("{0}.SetGlobalBuffer((__gm__ {1}*)gm_{0}, {2});", buffer.name, type,
                  buffer.elements.text());
        if (bypassing.contains(id))
            code.line("{}.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);", buffer.name);
    }
    code.append(kernel.code);
    code.close();
}

NestCode print(const NestJob& job, Helpers& helpers) {
    const auto kernel = job.tiling.product                       ? cube_kernel(job, helpers)
                        : job.tiling.form == Tiling::Form::Tiles ? vector_kernel(job, helpers)
                                                                 : scalar_kernel(job, helpers);
    NestCode result{.arguments = kernel.arguments};
    define(job, kernel, result.definition);
    auto arguments = mapped(kernel.arguments, [&](BufferId id) { return job.plan.buffers[id].name; });
    for (const auto& size : job.plan.sizes) arguments.push_back(size.name);
    if (job.tiling.product) arguments.push_back(kernel.tiling);
    result.call.call(fmt::format("{}<<<{}, nullptr, stream>>>", job.name, blocks_of(job)), arguments, ";");
    return result;
}

}  // namespace
}  // namespace evokernel::compiler::ascend

evokernel::Language evokernel::ascend_language() {
    using namespace compiler::ascend;
    return {.extension = ".asc",
            .name = "Ascend C",
            .contract = "contract-ascend",
            .dialect = std::make_shared<compiler::Dialect>(
                compiler::Dialect{.traits = {.copies_tiles = true,
                                             .has_quick_erf = false,
                                             .elements_on_core = 10240,
                                             .float64_refusal = "on Ascend: an AI core has no such type",
                                             .piece_lengths = {4096, 2048, 8192}},
                                  .tilings = tilings,
                                  .print = print,
                                  .need_basics = need_basics,
                                  .pointee = pointee,
                                  .restructure = restructure,
                                  .needed_steps = needed_steps}),
            .telltale = "kernel_operator.h",
            .projects = ProjectFormat{"contract-ascend-project", "op_host/", "op_kernel/", read_project,
                                      six_string_project, six_string_text, departure_from_project,
                                      project_from_native, project_export},
            .steps = {"shift", "atomic", "pipeline", "bypass"}};
}
