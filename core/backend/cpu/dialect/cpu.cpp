// C++ with GCC's vector extensions and OpenMP, which calls no library.
#include "core/backend/cpu/cpu.h"

#include "core/backend/cpu/dialect/dots.h"
#include "core/backend/cpu/dialect/lanes.h"
#include "core/backend/language/language.h"
#include "core/base/mapped.h"
#include "core/compiler/print/elements.h"

namespace evokernel::compiler::cpu {
namespace {

std::string pointee(const Buffer& buffer, bool is_read_only) {
    return fmt::format("{}{}", is_read_only ? "const " : "", type_of(buffer));
}

void need_basics(const Plan& plan, bool /*has_products*/, Helpers& helpers) {
    helpers.need("cpu/basics.h", "");
    if (std::ranges::count(plan.buffers, DType::BFloat16, &Buffer::dtype) > 0)
        helpers.need("cpu/bfloat16.h", "");
    if (std::ranges::count(plan.buffers, DType::Float16, &Buffer::dtype) > 0)
        helpers.need("cpu/float16.h", "");
}

std::string_view scope_of(const Tiling& tiling) { return tiling.is_vectorised ? "vectors" : "scalars"; }

void need_lanes(const NestJob& job, Helpers& helpers) {
    helpers.set_scope(std::string(scope_of(job.tiling)));
    helpers.need(job.tiling.is_vectorised ? "cpu/vector.h" : "cpu/scalar.h");
    helpers.need("cpu/sweep.h");
    if (!job.tiling.is_vectorised) return;
    for (const auto& ids : {job.nest.buffers_read(), job.nest.buffers_written()}) {
        for (const auto id : ids) {
            const auto type = job.plan.buffers[id].dtype;
            if (has_sixteen_bit_floats(type)) helpers.need(fmt::format("cpu/{}_vectors.h", name_of(type)));
        }
    }
    if (job.tiling.bypasses) helpers.need("cpu/stream.h");
}

NestBody print_exact(const NestJob& job, Helpers& helpers) {
    NestBody body{"One element at a time, in the task's own types."};
    Lanes lanes(job, helpers, body);
    Arithmetic arithmetic(helpers, false);
    const auto store = [&](const Access& access, const std::string& value) {
        body.code.line("{} = static_cast<{}>({});", lanes.place(access),
                       type_of(job.plan.buffers[access.buffer]), value);
    };
    print_elements(job, Maths::Builtins, {[&](const Access& access) { return lanes.place(access); }, store},
                   arithmetic, body.code);
    return body;
}

NestBody body_of(const NestJob& job, Helpers& helpers) {
    const auto& tiling = job.tiling;
    if (tiling.form == Tiling::Form::Elements) return print_exact(job, helpers);
    if (tiling.product) return print_product(job, helpers);
    if (tiling.transposes) return print_turned(job, helpers);
    return tiling.lanes == kTerms ? print_row(job, helpers) : print_tile(job, helpers);
}

/// A nest's function, or the one that packs for it.
struct Function {
    std::string name;
    const NestBody& body;
    std::vector<std::string> indices;
    std::optional<BufferId> also_written;

    void define(const NestJob& job, const std::string& sizes, Code& code) const {
        std::vector<std::string> parameters;
        for (const auto id : body.arguments) {
            const auto& buffer = job.plan.buffers[id];
            parameters.push_back(fmt::format(
                "{}* {}{}", pointee(buffer, job.nest.writer_of(id) == nullptr && id != also_written),
                job.plan.is_aliased(job.nest, id) ? "" : "__restrict ", buffer.name));
        }
        for (const auto& index : indices) parameters.push_back("int64_t " + index);
        code.line("// {}", body.summary);
        code.open_function("[[gnu::flatten]] static void " + name, parameters);
        code.line("using namespace {};", scope_of(job.tiling));
        if (!sizes.empty()) code.line("using namespace {};", sizes);
        code.append(body.code);
        code.close();
    }

    void call(const NestJob& job, Code& code) const {
        auto arguments = mapped(body.arguments, [&](BufferId id) { return job.plan.buffers[id].name; });
        arguments.insert(arguments.end(), indices.begin(), indices.end());
        code.call(name, arguments, ";");
    }
};

NestCode print(const NestJob& job, Helpers& helpers) {
    need_lanes(job, helpers);
    const auto body = body_of(job, helpers);
    NestCode result{.arguments = body.arguments};
    const auto sizes = write_sizes(result.definition, job.name, "int64_t", job.loops, body.sizes);
    Function function{job.name, body, symbols_of(job.plan, job.nest)};
    std::ranges::move(mapped(job.loops.shared, parameter_of), std::back_inserter(function.indices));
    function.define(job, sizes, result.definition);

    auto& call = result.call;
    const bool is_parallel = job.tiling.bind != Wish::No && job.nest.slices().empty();
    if (is_parallel) {
        const auto work = work_of(job.nest);
        const bool may_be_small =
            !work.is_fixed() && work.lower_bound() < kLeastParallelWork && work >= kLeastParallelWork;
        call.line("#pragma omp parallel for collapse({}) schedule(static){}", job.loops.shared.size(),
                  may_be_small ? fmt::format(" if ({} >= {})", work.text(), kLeastParallelWork) : "");
    }
    for (const auto& loop : job.loops.shared)
        call.open_loop(parameter_of(loop), loop.extent.text(),
                       loop.is_over_tiles() ? sizes + "::" + loop.step_name : "");
    function.call(job, call);
    call.close_blocks(job.loops.shared.size());
    if (job.tiling.bypasses) call.line("vectors::finish_streaming({});", is_parallel);

    if (job.packed) {
        const auto packing = print_prepacking(job, helpers);
        const Function packer{job.name + "_packing", packing, {}, job.packed};
        result.definition.line("");
        packer.define(job, sizes, result.definition);
        packer.call(job, result.preparation);
        result.prepared_from = packing.arguments;
    }
    return result;
}

std::string share_slices(Code& code, std::int64_t threads, Helpers& helpers) {
    helpers.need("cpu/threads.h", "");
    code.line("#pragma omp parallel for schedule(dynamic) num_threads(threads_up_to({}))", threads);
    return "omp_get_thread_num()";
}

}  // namespace
}  // namespace evokernel::compiler::cpu

evokernel::Language evokernel::cpu_language() {
    using namespace compiler::cpu;
    return {.extension = ".cpp",
            .name = "C++",
            .contract = "contract-cpu",
            .dialect = std::make_shared<compiler::Dialect>(
                compiler::Dialect{.traits = {.works_from_cache = true, .multiplies_bytes = true},
                                  .tilings = tilings,
                                  .print = print,
                                  .need_basics = need_basics,
                                  .pointee = pointee,
                                  .retype = narrow_for_dots,
                                  .share_slices = share_slices}),
            .steps = {"winograd", "slice", "pack", "prepack", "transpose", "unroll", "prefetch", "bypass"}};
}
