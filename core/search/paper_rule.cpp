// The paper's rule: all of an attempt's items share one reward, against the best kernel so far.
#include <cmath>

#include "core/search/reward_rule.h"

namespace evokernel {
namespace {

class PaperRule : public RewardRule {
public:
    PaperRule(const Method& method, const Records& records) : method_(method), records_(records) {}

    /// Drafting: +1 if feasible, else -1. Refining: -1 if infeasible, 0 for a tie, else tanh of the log
    /// speed-up; and then normalised.
    std::optional<Reward> reward(const Attempt& attempt) const override {
        if (attempt.verdict.outcome() == Outcome::Undecided) return std::nullopt;
        double raw = attempt.verdict.feasible() ? 1 : -1;
        if (attempt.stage == Stage::Drafting) return Reward{raw, raw};
        if (attempt.verdict.feasible()) {
            const auto [standing, speedup] = attempt.verdict.comparison.value();
            if (standing == Standing::Undecided) return std::nullopt;
            raw = standing == Standing::Tie ? 0 : std::tanh(std::log(speedup));
        }
        return records_.reward_scale(attempt.target).normalise(raw, method_);
    }

    /// For each credited item and the start point, and the first value of the attempt as a start point.
    std::vector<ValueUpdate> updates(Attempt& attempt) const override {
        if (!attempt.reward) return {};
        const double reward = attempt.reward->normalised;
        const bool is_refining = attempt.stage == Stage::Refining;
        const auto& values = records_.memory().values();
        std::vector<ValueUpdate> updates;
        const auto update = [&](PoolEntry& entry) {
            updates.push_back({entry.item, attempt.stage, attempt.target, reward, method_.alpha});
            entry.q_after = values.after(updates.back()).q;
        };
        auto& least = attempt.reward->least_rise;
        for (auto& entry : attempt.retrieval.pool) {
            entry.credited = entry.credited && !method_.frozen;
            if (!entry.credited) continue;
            update(entry);
            const double rise =
                entry.q_after - values.now().by_paper(entry.item, attempt.stage, attempt.target).q;
            if (attempt.verdict.is_new_best()) least = std::min(least.value_or(rise), rise);
        }
        for (auto& entry : attempt.retrieval.start_points) {
            if (entry.credited) update(entry);
        }
        // At zero, a slow newcomer would outrank the proven best.
        if (is_refining && attempt.verdict.feasible() && attempt.repeats == 0)
            updates.push_back({attempt.start_point_id(), Stage::Refining, attempt.target, reward, 1, false});
        return updates;
    }

private:
    Method method_;
    const Records& records_;
};

}  // namespace

std::unique_ptr<const RewardRule> paper_rule(const Method& method, const Records& records) {
    return std::make_unique<PaperRule>(method, records);
}

}  // namespace evokernel
