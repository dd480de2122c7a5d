#include "core/compiler/compiler.h"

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
    if (!style.dialect.float64_refusal.empty() && std::ranges::any_of(program.steps, uses_float64))
        throw Unsupported("the built-in generator cannot compute in float64 {}",
                          style.dialect.float64_refusal);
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

Compiler::Compiler(Problem problem, Hardware hardware, Dialect dialect)
    : problem_(std::move(problem)),
      hardware_(std::move(hardware)),
      dialect_(std::move(dialect)),
      traits_(traits_of(program_for(problem_, {dialect_}), hardware_)) {}

const Plan& Compiler::plan_for(const Structure& structure) const {
    if (const auto known = plans_.find(structure); known != plans_.end()) return known->second;
    const int cores = structure.parallel != 0 ? hardware_.cores : 1;
    const bool fuse = structure.fuse != 0;
    auto program = program_for(problem_, {dialect_, structure});
    if (fuse) inline_maps(program, structure.recompute != 0);
    if (fuse && structure.sum_first != 0) {
        sum_before_products(program);
        inline_maps(program, structure.recompute != 0);
    }
    leave_rounding_to_stores(program);
    if (structure.split_reductions != 0) split_reductions(program, dialect_.parts_per_core * cores);
    if (fuse && structure.slice_percent != 0 && dialect_.works_from_cache)
        slice_program(program, hardware_.local_bytes * structure.slice_percent / 100, cores);
    auto nests = form_nests(program, program.steps, fuse, cores, dialect_.copies_tiles);
    keep_old_values(program, nests);
    return plans_[structure] = {std::move(program.buffers), std::move(nests), std::move(program.sizes)};
}

Source Compiler::source_for(const Schedule& schedule) const {
    const auto knobs = Knobs::from(schedule);
    return NativeFile{dialect_.emit(plan_for(knobs), knobs, hardware_)};
}

}  // namespace evokernel::compiler
