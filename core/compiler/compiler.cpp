#include "core/compiler/compiler.h"

#include "core/compiler/emit/emit.h"
#include "core/compiler/lower/lower.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

Program program_for(const Problem& problem, const Style& style) {
    auto program = lower(problem, style);
    carry_in_float32(program);
    const auto uses_float64 = [&](const Step& step) {
        return std::ranges::count(linearise(step.value), DType::Float64, &Instruction::type) > 0 ||
               std::ranges::any_of(step.accesses(), [&](const Access& access) {
                   return program.buffers[access.buffer].dtype == DType::Float64;
               });
    };
    if (style.dialect == Dialect::AscendC && std::ranges::any_of(program.steps, uses_float64))
        throw Unsupported(
            "the built-in generator cannot compute in float64 on Ascend: an AI core has no such type");
    return program;
}

std::vector<std::string> traits_of(const Program& program, const Hardware& hardware) {
    std::vector<std::string> traits;
    const auto note = [&](const char* trait, const std::function<bool(const Step&)>& has) {
        if (std::ranges::any_of(program.steps, has)) traits.emplace_back(trait);
    };
    note("pointwise", &Step::is_map);
    note("reduction", [](const Step& step) { return step.reduces() && !as_contraction(step); });
    note("matmul", [](const Step& step) { return as_contraction(step).has_value(); });
    note("scan", [](const Step& step) { return step.kind == StepKind::Scan; });
    note("lookup", [](const Step& step) {
        return std::ranges::any_of(step.accesses(),
                                   [](const Access& access) { return !access.lookups.empty(); });
    });
    note("transcendental", [](const Step& step) {
        return std::ranges::any_of(linearise(step.value),
                                   [](const Instruction& i) { return i.op >= Op::Exponential; });
    });

    std::int64_t bytes = 0;
    for (const auto& buffer : program.buffers)
        bytes += buffer.storage == Storage::Temporary ? 0 : buffer.most_bytes();
    if (bytes > hardware.shared_cache_bytes / 2) traits.emplace_back("large");
    return traits;
}

}  // namespace

Compiler::Compiler(Problem problem, Hardware hardware)
    : problem_(std::move(problem)),
      hardware_(std::move(hardware)),
      traits_(traits_of(program_for(problem_, {hardware_.dialect}), hardware_)) {}

const Plan& Compiler::plan_for(const Structure& structure) const {
    if (const auto known = plans_.find(structure); known != plans_.end()) return known->second;
    const int cores = structure.parallel != 0 ? hardware_.cores : 1;
    const bool fuse = structure.fuse != 0;
    auto program = program_for(problem_, {hardware_.dialect, structure});
    if (fuse) inline_maps(program, structure.recompute != 0);
    if (fuse && structure.sum_first != 0) {
        sum_before_products(program);
        inline_maps(program, structure.recompute != 0);
    }
    leave_rounding_to_stores(program);
    // A multiprocessor needs several blocks at once to hide the latency of memory.
    if (structure.split_reductions != 0)
        split_reductions(program, hardware_.dialect == Dialect::Cuda ? 8 * cores : cores);
    if (fuse && structure.slice_percent != 0 && hardware_.dialect == Dialect::Cpu)
        slice_program(program, hardware_.local_bytes * structure.slice_percent / 100, cores);
    auto nests = form_nests(program, program.steps, fuse, cores, hardware_.dialect == Dialect::AscendC);
    keep_old_values(program, nests);
    return plans_[structure] = {std::move(program.buffers), std::move(nests), std::move(program.sizes)};
}

Source Compiler::source_for(const Schedule& schedule) const {
    const auto knobs = Knobs::from(schedule);
    const auto& plan = plan_for(knobs);
    switch (hardware_.dialect) {
        case Dialect::Cpu: return NativeFile{emit_cpu(plan, knobs, hardware_)};
        case Dialect::AscendC: return NativeFile{emit_ascend(plan, knobs, hardware_)};
        default: return NativeFile{emit_cuda(plan, knobs, hardware_)};
    }
}

}  // namespace evokernel::compiler
