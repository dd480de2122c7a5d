// The parts of the engine that hold a shrunken problem's kernels to the sizes that its task is written with.
#include "core/domain/shrinking.h"
#include "core/domain/verdict_text.h"
#include "core/service/engine.h"

namespace evokernel {

Verdict Engine::verdict_on(const Problem& problem, const Source& source, const std::optional<Rival>& rival) {
    return verifiers_.verify_at_both_sizes(problem, source, search_options().check, rival);
}

void Engine::check_final_best(const ProblemRecord& record) {
    const auto& check = search_options().check;
    const auto* best = record.best(check);
    if (best == nullptr || check.check != Check::Strict || !was_shrunk(record.problem)) return;
    auto gate = best->verdict.at_written_sizes;
    if (gate.message.empty())
        gate = verifiers_.check_as_written(record.problem, best->candidate, *best->verdict.latency);
    sink_(events::Note{
        fmt::format("{}: the best kernel {}", record.problem.label(), describe_written_check(gate))});
    final_checks_[record.problem.id] = std::move(gate);
}

std::optional<Gate> Engine::final_check(const std::string& problem) const {
    const auto found = final_checks_.find(problem);
    return found == final_checks_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace evokernel
