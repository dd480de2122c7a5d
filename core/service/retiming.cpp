// Timing kernels again, once the machine is less busy or is another machine.
#include "core/service/retiming.h"

#include "core/base/machine.h"
#include "core/domain/imported.h"
#include "core/domain/latencies.h"
#include "core/service/engine.h"

namespace evokernel {

std::vector<int> due_for_timing(const ProblemRecord& record, const CheckSettings& check,
                                const IsStale& is_stale) {
    auto kernels = record.feasible(check);
    if (kernels.empty()) return {};
    const std::array landmarks{record.best(check), kernels.front(), latest_import(kernels)};
    std::ranges::stable_partition(kernels,
                                  [&](const Attempt* kernel) { return kernel == landmarks.front(); });
    std::vector<int> due;
    for (const auto* kernel : kernels) {
        const auto& verdict = kernel->verdict;
        if (verdict.awaits_timing() ||
            (std::ranges::count(landmarks, kernel) > 0 && is_stale(*verdict.latency)))
            due.push_back(kernel->number);
    }
    return due;
}

void Engine::time_again(const ProblemRecord& record) {
    const auto& problem = record.problem;
    // A host is refused unless it has the hardware of the earlier times.
    const auto is_stale = [&](const Latency& latency) {
        return latency.kind == LatencyKind::Measured && !verifiers_.is_pooled(problem.target) &&
               !is_same_hardware(latency,
                                 {.device = hardware_for(problem).name, .machine = this_machine().identity});
    };
    timed_again_.insert(problem.id);
    for (const int number : due_for_timing(record, search_options().check, is_stale)) {
        report(problem, fmt::format("timing #{} again", number));
        const auto attempt = search_.time_again(problem.id, number);
        if (!attempt) {
            sink_(events::Note{
                fmt::format("{}: #{} is still not timed: {}", problem.label(), number, attempt.error())});
            return;
        }
        announce(**attempt);
    }
}

/// At the start of a run, and whenever the last timing has shown that the machine is free.
void Engine::time_again_if_free(const ProblemRecord& record) {
    const auto is_free = [&] {
        const auto& last = record.attempts.back();
        return last.verdict.latency && !last.verdict.awaits_timing() && last.repeats == 0;
    };
    if (!timed_again_.contains(record.problem.id) || (!record.attempts.empty() && is_free()))
        time_again(record);
}

}  // namespace evokernel
