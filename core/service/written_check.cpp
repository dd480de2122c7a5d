// The parts of the engine that hold a shrunken problem's kernels to the sizes that its task is written with.
#include "core/compiler/compiler.h"
#include "core/domain/shrinking.h"
#include "core/domain/verdict_text.h"
#include "core/generate/builtin.h"
#include "core/service/engine.h"
#include "core/verify/written_sizes.h"

namespace evokernel {
namespace {

/// The built-in generator writes sizes into a kernel, and only its schedule is for any.
bool has_sizes_written_in(const Source& source) {
    return BuiltinGenerator::body_of(source.text()).size() != source.text().size();
}

}  // namespace

Verdict Engine::verdict_on(const Problem& problem, const Source& source, const std::optional<Rival>& rival) {
    const auto& check = search_options().check;
    auto verdict = dispatcher_.serves(problem.target)
                       ? dispatcher_.verify(problem, source, check, rival)
                       : verdicts_.verdict(problem, source, check, rival, [&] {
                             return verifier_.verify(problem, source, check, rival,
                                                     [&](auto activity) { report(problem, activity); });
                         });
    verdict.is_shrunken = was_shrunk(problem);
    if (verdict.is_shrunken && verdict.feasible() && check.check == Check::Strict &&
        !has_sizes_written_in(source))
        record_written_check(check_as_written(problem, {source}, *verdict.latency), verdict);
    return verdict;
}

Gate Engine::check_as_written(const Problem& problem, const Candidate& candidate, const Latency& latency) {
    if (!candidate.schedule && has_sizes_written_in(candidate.source))
        return {GateStatus::Skipped,
                "it is an edit of a built-in kernel, which has the shrunken sizes written in"};
    report(problem, "checking at the written sizes");
    const auto source_for = [&](const Problem& written) {
        return candidate.schedule
                   ? compiler::Compiler(written, hardware_for(written)).source_for(*candidate.schedule)
                   : candidate.source;
    };
    try {
        if (!dispatcher_.serves(problem.target) || latency.kind == LatencyKind::Modelled)
            return check_at_written_sizes(
                sandbox_, oracle_, {problem, latency, candidate.schedule.has_value(), source_for}, stop_);
        const auto written = dispatcher_.load(problem.task, options_as_written(problem), latency.device);
        const auto verdict =
            dispatcher_.verify(written, source_for(written), search_options().check, std::nullopt);
        return verdict.feedback().empty() ? verdict.correctness
                                          : Gate{GateStatus::Failed, verdict.feedback()};
    } catch (const compiler::Unsupported& refusal) {
        return {GateStatus::Failed, fmt::format("its schedule cannot be lowered: {}", refusal.what())};
    } catch (const InputError& too_large) {
        return {GateStatus::Skipped, too_large.what()};
    }
}

void Engine::check_final_best(const ProblemRecord& record) {
    const auto& check = search_options().check;
    const auto* best = record.best(check);
    if (best == nullptr || check.check != Check::Strict || !was_shrunk(record.problem)) return;
    auto gate = best->verdict.at_written_sizes;
    if (gate.message.empty())
        gate = check_as_written(record.problem, best->candidate, *best->verdict.latency);
    sink_(events::Note{
        fmt::format("{}: the best kernel {}", record.problem.label(), describe_written_check(gate))});
    final_checks_[record.problem.id] = std::move(gate);
}

std::optional<Gate> Engine::final_check(const std::string& problem) const {
    const auto found = final_checks_.find(problem);
    return found == final_checks_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace evokernel
