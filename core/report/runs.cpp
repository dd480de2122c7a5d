#include "core/report/runs.h"

#include <set>

#include "core/domain/latencies.h"
#include "core/domain/varying.h"
#include "core/domain/verdict_text.h"

namespace evokernel::report {
namespace {

BestKernel best_kernel(const Problem& problem, const Attempt& best, const Baseline* baseline) {
    const auto& latency = best.verdict.latency.value();
    std::set<std::string> types;
    for (const auto& input : problem.inputs) types.emplace(name_of(input.dtype));
    BestKernel kernel{best.short_commit(), latency.device, join({types.begin(), types.end()}, ", "),
                      problem.describe_sizes()};
    for (std::size_t i = 0; i < latency.by_size.size(); ++i) {
        const auto& at = latency.by_size[i];
        const bool was_timed = baseline != nullptr && i < baseline->by_size.size();
        kernel.times.push_back({format_sizes(at.sizes), at.microseconds, at.bound_us,
                                was_timed ? baseline->by_size[i].speedup() : std::nullopt});
    }
    kernel.times.push_back({latency.by_size.empty() ? "" : describe_mean(latency), latency.microseconds,
                            latency.bound_us, baseline == nullptr ? std::nullopt : baseline->speedup()});
    return kernel;
}

}  // namespace

TaskRun task_run(const Problem& problem, const std::vector<const Attempt*>& attempts,
                 const std::optional<Baseline>& baseline) {
    TaskRun run{problem.id, problem.task.name, problem.target, family_of(problem), problem.degenerate};
    auto& step = run.end;
    const Attempt* first = nullptr;
    const Attempt* best = nullptr;
    for (const auto* attempt : attempts) {
        const auto& verdict = attempt->verdict;
        run.usage += attempt->usage;
        if (verdict.settings.check == Check::Paper && !problem.paper_shortcuts.empty()) run.degenerate = true;
        step.has_compiled = step.has_compiled || verdict.compile.status == GateStatus::Passed;
        const bool is_first_again =
            first != nullptr && attempt->retimes != 0 && attempt->retimes == first->number;
        if (first == nullptr ? verdict.is_new_best() : is_first_again && verdict.feasible()) first = attempt;
        if (verdict.is_new_best()) {
            best = attempt;
            run.kind = verdict.latency->kind;
            const bool was_timed = baseline && baseline->commit == attempt->commit;
            run.over_pytorch = was_timed ? baseline->speedup() : std::nullopt;
        }
        if (best != nullptr) {
            step.is_solved = true;
            step.best_us = microseconds_of(best->verdict.latency);
            step.over_draft = speedup_of(*best->verdict.latency, *first->verdict.latency);
            run.first_us = microseconds_of(first->verdict.latency);
        }
        step.own_speedup = !verdict.feasible()  ? 0
                           : verdict.comparison ? std::optional(verdict.comparison->speedup)
                                                : std::nullopt;
        step.least_rise = attempt->reward ? attempt->reward->least_rise : std::nullopt;
        if (!attempt->by_hand() && attempt->retimes == 0) run.steps.push_back(step);
    }
    if (best != nullptr && !best->verdict.awaits_timing()) {
        const bool has_rival = baseline && baseline->commit == best->commit && !run.degenerate;
        run.kernel = best_kernel(problem, *best, has_rival ? &*baseline : nullptr);
    }
    return run;
}

std::string family_of(const Problem& problem) {
    if (!problem.graph) return "unknown";
    const auto operators = " " + join(problem.graph->operators(), " ") + " ";
    const auto has = [&](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(parts, [&](std::string_view part) { return contains(operators, part); });
    };
    if (has({"attention"}) || (has({" bmm "}) && has({"softmax"}))) return "attention";
    if (has({"convolution", " conv"})) return "convolution";
    if (has({"mm ", " mv ", " addmv ", " dot ", "matmul", " linear "})) return "matmul";
    if (has({"norm", "softmax"})) return "normalisation";
    if (has({"pool"})) return "pooling";
    if (has({"cum"})) return "scan";
    if (has({" sum ", " mean ", " var", " prod ", "amax ", "amin ", " max ", " min ", " arg", "loss"}))
        return "reduction";
    return "pointwise";
}

}  // namespace evokernel::report
