// Our own rule: each change earns the log speed-up of the parts that it touched.
#include <cmath>

#include "core/base/mapped.h"
#include "core/generate/changes.h"
#include "core/search/known_times.h"
#include "core/search/reward_rule.h"

namespace evokernel {
namespace {

constexpr double kFailure = -1;
constexpr double kLeastWin = 0.01;

/// One change with its times. If it has no parts, it stands for the whole kernel.
struct TimedChange {
    Change change;
    ChangeReward earned;
    double noise = 0;
};

/// Ground that was won before earns nothing, and a gain from a slow start point costs nothing.
double reward_for(const ChangeReward& times, double noise) {
    const double gain = std::log(times.known_us / times.reached_us);
    const double loss = std::log(times.start_us / times.reached_us);
    return gain > noise ? gain : loss < -noise ? loss : 0;
}

/// The same operators have the same reward, in whichever layer they stand.
bool is_twin_of(const TimedChange& one, const TimedChange& other) {
    return one.change.situation == other.change.situation && one.change.effects == other.change.effects &&
           one.earned.items == other.earned.items;
}

/// An item's share in one change.
struct Stake {
    PoolEntry* entry;
    Effects effects;
    Value value;
};

std::vector<Stake> stakes_in(const Change& change, Attempt& attempt, const ContextValues& values) {
    std::vector<Stake> stakes;
    for (auto& entry : attempt.retrieval.pool) {
        // Nobody can tell which part a model's reading, or a tuned constant, bore on.
        bool takes_part = entry.changes.empty() || change.operators.empty();
        Effects effects;
        for (const auto& own : entry.changes) {
            if (attempt.stage == Stage::Drafting || !own.overlaps(change.operators)) continue;
            takes_part = true;
            for (const auto& [name, amount] : own.effects) effects[name] += amount;
        }
        if (entry.credited && takes_part)
            stakes.push_back(
                {&entry, effects, values.of(entry.item, attempt.stage, change.situation, effects)});
    }
    return stakes;
}

/// The surprise goes mostly to the items of which least is known.
std::vector<ValueUpdate> shared_out(const TimedChange& timed, const std::vector<Stake>& stakes,
                                    const Attempt& attempt) {
    const double reward = timed.earned.reward;
    double expected = 0;
    double variance = 0;
    for (const auto& stake : stakes) {
        expected += stake.value.q;
        variance += std::pow(stake.value.uncertainty, 2);
    }
    const double surprise = (attempt.stage == Stage::Drafting ? reward : tempered(reward)) - expected;
    return mapped(stakes, [&](const Stake& stake) {
        const double share = std::pow(stake.value.uncertainty, 2) / variance;
        const double own = stake.value.q + share * surprise;
        return ValueUpdate{
            .item = stake.entry->item,
            .stage = attempt.stage,
            .target = attempt.target,
            .reward = stakes.size() == 1                 ? reward
                      : attempt.stage == Stage::Drafting ? own
                                                         : untempered(own),
            .rate = share,
            .evidence = Evidence{timed.change.situation, stake.effects, reward > 0, timed.noise}};
    });
}

class ChangeRule : public RewardRule {
public:
    ChangeRule(const Method& method, const Records& records, ScheduleSpaces& spaces)
        : method_(method), records_(records), spaces_(spaces) {}

    std::optional<Reward> reward(const Attempt& attempt) const override {
        const auto& verdict = attempt.verdict;
        if (verdict.outcome() == Outcome::Undecided) return std::nullopt;
        double raw = verdict.feasible() ? 1 : kFailure;
        if (attempt.stage == Stage::Refining && verdict.feasible()) {
            const auto [standing, speedup] = verdict.comparison.value();
            if (standing == Standing::Undecided) return std::nullopt;
            raw = standing == Standing::Tie ? 0 : std::log(speedup);
        }
        return Reward{.raw = raw, .normalised = raw, .is_by_change = true};
    }

    std::vector<ValueUpdate> updates(Attempt& attempt) const override {
        for (auto& entry : attempt.retrieval.start_points) entry.credited = false;
        for (auto& entry : attempt.retrieval.pool)
            entry.credited = entry.credited && attempt.reward && !method_.frozen;
        if (!attempt.reward) return {};
        const auto& values = records_.memory().values().now().in_context(attempt.target);
        auto changes = timed_changes(attempt);
        // Wins come last, so that a loss elsewhere does not take their rise away.
        std::ranges::stable_sort(changes, {}, [](const TimedChange& each) { return each.earned.reward > 0; });
        std::vector<ValueUpdate> updates;
        for (auto each = changes.begin(); each != changes.end(); ++each) {
            const auto stakes = stakes_in(each->change, attempt, values);
            each->earned.items = mapped(stakes, [](const Stake& stake) { return stake.entry->item; });
            attempt.changes.push_back(each->earned);
            if (std::none_of(changes.begin(), each,
                             [&](const auto& other) { return is_twin_of(*each, other); }))
                std::ranges::move(shared_out(*each, stakes, attempt), std::back_inserter(updates));
        }
        keep_wins_rising(updates, values);
        note_rises(attempt, updates, values);
        return updates;
    }

private:
    /// Items share their effects, so one's update can take back the rise of another.
    static void keep_wins_rising(std::vector<ValueUpdate>& updates, const ContextValues& before) {
        ContextValues after(&before);
        for (const auto& update : updates) after.learn(update);
        for (auto update : std::vector(updates)) {
            const auto& [situation, effects, is_win, noise] = update.evidence.value();
            const double old = before.of(update.item, update.stage, situation, effects).q;
            if (!is_win || after.of(update.item, update.stage, situation, effects).q > old) continue;
            update.reward = update.stage == Stage::Drafting ? old + kLeastWin : untempered(old + kLeastWin);
            update.is_visit = false;
            after.learn(updates.emplace_back(std::move(update)));
        }
    }

    static void note_rises(Attempt& attempt, const std::vector<ValueUpdate>& updates,
                           const ContextValues& before) {
        ContextValues after(&before);
        for (const auto& update : updates) after.learn(update);
        auto& least = attempt.reward->least_rise;
        for (const auto& update : updates) {
            const auto& [situation, effects, is_win, noise] = *update.evidence;
            const double rise = after.of(update.item, update.stage, situation, effects).q -
                                before.of(update.item, update.stage, situation, effects).q;
            if (is_win) least = std::min(least.value_or(rise), rise);
            // What a draft adds is chosen by Q2, which a draft does not move.
            auto& entry = *std::ranges::find(attempt.retrieval.pool, update.item, &PoolEntry::item);
            if (update.stage == Stage::Refining || entry.merit != Merit::Promise)
                entry.q_after = entry.q_before + rise;
        }
    }

    std::vector<TimedChange> timed_changes(const Attempt& attempt) const {
        const auto& record = records_.problem(attempt.problem);
        const auto* start = record.find(attempt.parent);
        const KnownTimes times(record.under(attempt.verdict.settings));
        auto* space = spaces_.find(record.problem);
        const bool is_refinement = attempt.stage == Stage::Refining && start != nullptr;
        auto changes = is_refinement && space != nullptr ? by_parts(attempt, *start, *space, times)
                                                         : std::vector<TimedChange>();
        if (changes.empty()) {
            auto& [change, earned, noise] = changes.emplace_back(TimedChange{.noise = times.noise()});
            change.situation = whole_situation(space, record.problem);
            earned.reward = attempt.reward->raw;
            if (const auto reached = times.of(attempt.verdict); is_refinement && reached && times.best()) {
                earned = {.start_us = times.of(*start).value_or(*times.best()),
                          .known_us = *times.best(),
                          .reached_us = *reached};
                earned.reward =
                    attempt.verdict.is_new_best() ? attempt.reward->raw : reward_for(earned, noise);
            }
        }
        for (auto& each : changes) {
            if (is_refinement && start->verdict.latency)
                each.change.situation.bottleneck = start->verdict.latency->profile.bottleneck;
        }
        return changes;
    }

    /// None unless both kernels are of parts, and the time of each that changed is known.
    static std::vector<TimedChange> by_parts(const Attempt& attempt, const Attempt& start,
                                             ScheduleSpace& space, const KnownTimes& times) try {
        const auto& verdict = attempt.verdict;
        const auto& to = attempt.candidate.schedule;
        if (!start.candidate.schedule || !to) return {};
        const auto from = space.with(attempt.retrieval.base.value_or(*start.candidate.schedule), "");
        const auto reached = times.of_parts(attempt.candidate, verdict);
        std::vector<TimedChange> changes;
        for (auto& change : changes_between(space, from, *to)) {
            const auto before = times.of(space, from, change.old_parts);
            ChangeReward earned{
                .parts = change.new_parts, .start_us = before.value_or(0), .reward = kFailure};
            if (verdict.feasible()) {
                if (!before || reached.empty()) return {};
                for (const auto& part : change.new_parts) earned.reached_us += reached.at(part);
                earned.known_us = std::min(times.least_of(space, from, change.old_parts).value(),
                                           times.least_of(space, *to, change.new_parts).value_or(*before));
                earned.reward = reward_for(earned, times.noise(*before));
            }
            changes.push_back({std::move(change), std::move(earned), times.noise(before.value_or(HUGE_VAL))});
        }
        const auto is_wrong = [&](const TimedChange& each) {
            return std::ranges::count(each.earned.parts, verdict.wrong_part) > 0;
        };
        if (std::ranges::any_of(changes, is_wrong)) std::erase_if(changes, std::not_fn(is_wrong));
        // The whole kernel's time is taken with more care than those of its parts.
        const auto lead =
            std::ranges::max_element(changes, {}, [](const TimedChange& each) { return each.earned.reward; });
        if (lead != changes.end() && verdict.is_new_best() &&
            (changes.size() == 1 || lead->earned.reward <= 0))
            lead->earned.reward =
                std::max(lead->earned.reward, attempt.retrieval.base ? times.noise() : attempt.reward->raw);
        return changes;
    } catch (const compiler::Unsupported&) {
        return {};
    }

    Method method_;
    const Records& records_;
    ScheduleSpaces& spaces_;
};

}  // namespace

std::unique_ptr<const RewardRule> change_rule(const Method& method, const Records& records,
                                              ScheduleSpaces& spaces) {
    return std::make_unique<ChangeRule>(method, records, spaces);
}

}  // namespace evokernel
