// Timing kernels again, once the machine is less busy or is another machine.
#include "core/service/retiming.h"

#include "core/domain/attempt.h"
#include "core/generate/lessons.h"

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

Search::Result time_again(Records& records, Search& search, const Verify& verify, const std::string& problem,
                          int number) {
    const auto& record = records.problem(problem);
    const auto original = record.attempts.at(static_cast<std::size_t>(number) - 1);
    const bool is_best = record.best(search.options().check)->number == number;
    auto verdict =
        verify(record.problem, original.candidate.source, is_best ? std::nullopt : search.rival(record));
    if (verdict.awaits_timing()) return tl::unexpected<std::string>("the machine is busy");
    if (verdict.outcome() == Outcome::Undecided || (is_best && !verdict.feasible()))
        return tl::unexpected<std::string>("it does not pass here. " + verdict.feedback());
    verdict.audit = original.verdict.audit;

    Attempt attempt{.parent = original.parent,
                    .problem = original.problem,
                    .task = original.task,
                    .target = original.target,
                    .number = static_cast<int>(record.attempts.size()) + 1,
                    .stage = original.stage,
                    .author = original.author,
                    .candidate = original.candidate,
                    .verdict = std::move(verdict),
                    .imported_from = original.imported_from,
                    .retimes = number};
    if (original.verdict.awaits_timing() && !original.reward && !is_best) {
        attempt.retrieval = original.retrieval;
        attempt.reward = search.rule().reward(attempt);
        attempt.updates = search.rule().updates(attempt);
        auto experience = experience_of(attempt, record.find(attempt.parent), search.tags(problem));
        return &search.store(std::move(attempt), std::move(experience));
    }
    if (attempt.verdict.feasible() &&
        search.options().method.strategy == Strategy::Paper) {  // it takes the other's place as a start point
        const auto value =
            records.memory().values().of(original.start_point_id(), Stage::Refining, attempt.target);
        attempt.updates.push_back(
            {attempt.start_point_id(), Stage::Refining, attempt.target, value.q, 1, false});
    }
    return &records.add(std::move(attempt), {});
}

}  // namespace evokernel
