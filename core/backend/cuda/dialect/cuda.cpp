// CUDA C++, with a kernel launch for each nest.
#include "core/backend/cuda/cuda.h"

#include "core/backend/cuda/dialect/kernel.h"
#include "core/backend/cuda/dialect/operands.h"
#include "core/backend/cuda/dialect/tilings.h"
#include "core/backend/cuda/dialect/turning.h"
#include "core/backend/language/language.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::cuda {
namespace {

// Half of what 32 bits hold, since a block's last threads count past the end.
constexpr std::int64_t kLargestNarrowIndex = std::int64_t{1} << 30;

/// A bound on every address and every count of threads or terms in `stage`.
std::int64_t reach_of(const Plan& plan, const Stage& stage) {
    auto reach = stage.kind == StageKind::Plain
                     ? std::max(stage.results().upper_bound(), stage.terms().upper_bound())
                     : stage.iterations().upper_bound();
    for (const auto& access : stage.accesses()) {
        auto farthest = access.offset.magnitude();
        for (std::size_t axis = 0; axis < stage.extents.size(); ++axis)
            farthest += access.strides[axis].magnitude() * (stage.extents[axis] - 1);
        reach = std::max({reach, farthest.largest(), plan.buffers[access.buffer].elements.upper_bound()});
    }
    return reach;
}

void need_basics(const Plan& plan, bool /*has_products*/, Helpers& helpers) {
    std::int64_t reach = 0;
    for (const auto& nest : plan.nests) {
        for (const auto& stage : nest.stages) reach = std::max(reach, reach_of(plan, stage));
    }
    helpers.need(reach <= kLargestNarrowIndex ? "cuda/narrow_index.h" : "cuda/wide_index.h");
    helpers.need("cuda/basics.h");
    for (const auto type : {DType::Float16, DType::BFloat16}) {
        if (std::ranges::count(plan.buffers, type, &Buffer::dtype) > 0)
            helpers.need(fmt::format("cuda/round_to_{}.h", name_of(type)));
    }
}

std::string pointee(const Buffer& buffer, bool is_read_only) {
    return fmt::format("{}{}", is_read_only ? "const " : "", type_name(buffer.dtype));
}

/// A thread's registers hold no wider rows, and older cards lack the instructions.
std::int64_t widest_chain(const Hardware& hardware) { return capability_of(hardware) >= kAmpere ? 128 : 0; }

/// Neighbouring threads take neighbouring terms.
std::vector<Nest> with_atomics(const Plan& plan, const Nest& nest) {
    auto unordered = nest.has_own_axes(nest.stages.front()) ? in_any_order(plan, nest) : std::nullopt;
    if (!unordered) return {};
    auto& stage = unordered->stages.front();
    auto order = axis_range(0, stage.extents.size());
    const auto leader = main_load(stage.value, stage.extents).value_or(stage.store);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t axis) {
        return std::pair(leader.looks_up_along(axis), leader.strides[axis].largest());
    });
    arrange_axes(stage, order);
    return {{stage.extents, {stage}}};
}

std::vector<Nest> restructure(Plan& plan, const Nest& nest, const Tiling& asked) {
    if (const auto chain = as_chain(nest)) narrow_temporaries(plan, operands_of(plan, nest, *chain));
    if (const auto product = asked.uses_tensor_cores ? tiled_product(nest) : std::nullopt) {
        narrow_temporaries(plan, operands_of(plan, nest, *product));
        if (asked.transposes) return with_turned_operands(plan, nest, *product);
    }
    return asked.is_atomic ? with_atomics(plan, nest) : std::vector<Nest>{};
}

void define(const NestJob& job, const KernelBody& kernel, Code& code) {
    const auto& plan = job.plan;
    const auto scope = write_sizes(code, job.name, "int", job.loops, kernel.sizes);
    auto parameters =
        mapped(kernel.maps, [](const auto& map) { return "const __grid_constant__ TensorMap " + map.first; });
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        const bool is_written = job.nest.writer_of(id) != nullptr;
        // With __restrict__, a read of what another thread wrote could be moved across the wait for it.
        const bool is_shared = is_written ? job.nest.reads(id)
                                          : starts_early(job, job.tiling) && buffer.storage != Storage::Input;
        parameters.push_back(fmt::format("{}* {}{}", pointee(buffer, !is_written),
                                         is_shared || plan.is_aliased(job.nest, id) ? "" : "__restrict__ ",
                                         buffer.name));
    }
    for (const auto& size : plan.sizes) parameters.push_back("Index " + size.name);
    code.line("// {}", kernel.summary);
    code.open_function(fmt::format("__global__ void __launch_bounds__({}::kThreads{}) {}", scope,
                                   kernel.fills_core ? ", 1" : "", job.name),
                       parameters);
    code.line("using namespace {};", scope);
    for (const auto id : job.tiling.prefetches ? worth_prefetching(job, job.tiling) : std::vector<BufferId>{})
        code.line("prefetch({}, {});", plan.buffers[id].name, plan.buffers[id].elements.text());
    if (job.tiling.overlaps) code.line("follow_neighbour();");
    code.append(kernel.code);
    code.close();
}

void launch(const NestJob& job, const KernelBody& kernel, Code& call) {
    const auto scope = job.name + "_sizes::";
    auto arguments = mapped(kernel.maps, [&](const auto& map) { return scope + map.second; });
    for (const auto id : kernel.arguments) arguments.push_back(job.plan.buffers[id].name);
    for (const auto& size : job.plan.sizes) arguments.push_back(size.name);
    // CUDA refuses an empty grid.
    call.open("if (const unsigned blocks = {}; blocks > 0)",
              join(mapped(job.loops.shared, [&](const Loop& loop) { return turns_of(loop, scope); }), " * "));
    if (kernel.has_engine || starts_early(job, job.tiling)) {
        arguments.insert(
            arguments.begin(),
            {job.name,
             kernel.loops_over_tiles ? fmt::format("blocks < {0} ? blocks : {0}", job.hardware.cores)
                                     : "blocks",
             scope + "kThreads", kernel.has_engine ? scope + "Engine::kSharedBytes" : "0", "stream"});
        call.call(fmt::format("launch<{}, {}>", kernel.cluster, starts_early(job, job.tiling)), arguments,
                  ";");
    } else {
        call.call(fmt::format("{}<<<blocks, {}kThreads, 0, cudaStream_t(stream)>>>", job.name, scope),
                  arguments, ";");
    }
    call.close();
}

NestCode print(const NestJob& job, Helpers& helpers) {
    const auto kernel = job.nest.is_chain()     ? chain_kernel(job, helpers)
                        : job.tiling.product    ? product_kernel(job, helpers)
                        : job.tiling.transposes ? transpose_kernel(job, helpers)
                                                : row_kernel(job, helpers);
    if (kernel.has_engine || job.tiling.overlaps) helpers.need("cuda/machine/launch.h");
    if (job.tiling.prefetches) helpers.need("cuda/machine/prefetch.h");
    NestCode result{.arguments = kernel.arguments};
    define(job, kernel, result.definition);
    launch(job, kernel, result.call);
    return result;
}

}  // namespace

std::string_view type_name(DType type) { return element_type(type, "__half", "__nv_bfloat16"); }

}  // namespace evokernel::compiler::cuda

evokernel::Language evokernel::cuda_language() {
    using namespace compiler::cuda;
    return {.extension = ".cu",
            .name = "CUDA C++",
            .contract = "contract-cuda",
            .dialect = std::make_shared<compiler::Dialect>(
                compiler::Dialect{.traits = {.parts_per_core = 8,
                                             .has_teams = true,
                                             .widest_chain = widest_chain,
                                             .piece_lengths = {8192, 2048, 32768}},
                                  .tilings = tilings,
                                  .print = print,
                                  .need_basics = need_basics,
                                  .pointee = pointee,
                                  .restructure = restructure}),
            .steps = {"atomic", "transpose", "block", "unroll", "pipeline", "prefetch", "approximate",
                      "overlap"}};
}
