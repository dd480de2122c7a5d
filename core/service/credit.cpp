#include "core/service/credit.h"

#include <cmath>

#include "core/verify/timing.h"

namespace evokernel {

std::optional<double> raw_reward(const Attempt& attempt, const ProblemRecord& record,
                                 RewardReference reference) {
    const auto& verdict = attempt.verdict;
    if (verdict.outcome() == Outcome::Undecided) return std::nullopt;
    if (!verdict.feasible()) return -1;
    if (attempt.stage == Stage::Drafting) return 1;

    const auto* start = record.find(attempt.parent);
    const bool against_start = reference == RewardReference::StartPoint && start != nullptr &&
                               start->verdict.latency && start != record.best(verdict.settings);
    const auto [standing, speedup] = against_start
                                         ? compare_latencies(*verdict.latency, *start->verdict.latency)
                                         : verdict.comparison.value();
    if (standing == Standing::Undecided) return std::nullopt;
    return standing == Standing::Tie ? 0 : std::tanh(std::log(speedup));
}

void assign_credit(Attempt& attempt, const Records& records, const Method& method) {
    const auto raw = raw_reward(attempt, records.problem(attempt.problem), method.reward_reference);
    if (!raw) return;
    const bool is_refining = attempt.stage == Stage::Refining;
    attempt.reward =
        is_refining ? records.reward_scale(attempt.target).normalise(*raw, method) : Reward{*raw, *raw};
    const double reward = attempt.reward->normalised;

    const auto& values = records.memory().values();
    const auto update = [&](PoolEntry& entry, double earned, double rate) {
        attempt.updates.push_back({entry.item, attempt.stage, attempt.target, earned, rate});
        entry.q_after = values.after(attempt.updates.back()).q;
    };
    std::vector<PoolEntry*> items;
    for (auto& entry : attempt.retrieval.pool) {
        entry.credited = entry.credited && !method.frozen;
        if (entry.credited) items.push_back(&entry);
    }
    const bool is_split = is_refining && method.credit == Credit::Split;
    const auto expected_of = [&](const PoolEntry* entry) {
        return is_split ? values.of(entry->item, attempt.stage, attempt.target).q : 0;
    };
    double expected = 0;
    for (const auto* entry : items) expected += expected_of(entry);
    for (auto* entry : items) update(*entry, reward - (expected - expected_of(entry)), method.alpha);
    for (auto& entry : attempt.retrieval.start_points) {
        if (entry.credited) update(entry, reward, method.alpha);
    }
    // At zero, a slow newcomer would outrank the proven best.
    if (is_refining && attempt.verdict.feasible() && attempt.repeats == 0) {
        attempt.updates.push_back(
            {attempt.start_point_id(), Stage::Refining, attempt.target, reward, 1, false});
    }
}

}  // namespace evokernel
