#include "core/search/recipe_choice.h"

#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/generate/changes.h"
#include "core/search/prospect.h"

namespace evokernel {
namespace {

// The chance of a gain that a recipe needs to go with others. On a part of its own, it hides nothing.
constexpr double kChanceBeside = 0.5;
constexpr double kChanceOnTop = 0.75;
constexpr double kChanceInDraft = 0.62;
constexpr double kLeastSafeGain = 0.01;

// An attempt that is far slower shows little, and tries the user's patience.
constexpr double kFarSlower = -0.4;
constexpr double kCostOfFarSlower = 0.05;

constexpr double kLeastDraftValue = -0.25;
constexpr std::size_t kMostWeighedAgain = 10;

/// One change, with what is expected of it.
struct Bet {
    Change change;
    double share = 0;  ///< of the kernel's time
    Value value;
    bool is_proven = false;  ///< the item has won on this very work

    Prospect prospect() const { return {value.q, value.uncertainty}; }
};

/// One way to apply an item.
struct Option {
    PoolEntry* entry = nullptr;
    std::string steps;      ///< empty for its recipe's own
    std::vector<Bet> bets;  ///< the one with most promise first
    Prospect whole;         ///< for the kernel
    double promise = 0;

    double chance() const { return bets.front().is_proven ? 1 : whole.chance_over(0); }
};

class Scales {
public:
    Scales(const Weighing& weighing, const Context& context)
        : weighing_(weighing),
          context_(context),
          space_(weighing.generator.space(context.problem)),
          from_(weighing.generator.schedule_for(context)) {}

    /// The most promising way to apply an item after those of the context, if any gives a new kernel.
    std::optional<Option> weigh(PoolEntry& entry) const {
        const auto& item = *weighing_.memory.find(entry.item);
        if (space_.unmet_need(from_, *item.recipe)) return std::nullopt;
        std::optional<Option> best;
        for (const auto& steps :
             item.recipe->takes_step_out ? removals_from(from_) : std::vector<std::string>(1)) {
            auto option = weigh(item, {&entry, steps});
            if (option && (!best || option->promise > best->promise)) best = std::move(option);
        }
        return best;
    }

private:
    std::optional<Schedule> result_of(const MemoryItem& item, const std::string& steps) const {
        auto trial = context_;
        trial.items.push_back(&item);
        if (!steps.empty()) trial.steps[item.id] = steps;
        auto to = weighing_.generator.schedule_for(trial);
        if (space_.are_alike(from_, to) || !weighing_.generator.is_new(context_, to)) return std::nullopt;
        return to;
    }

    std::optional<Option> weigh(const MemoryItem& item, Option option) const try {
        const auto to = result_of(item, option.steps);
        if (!to) return std::nullopt;
        auto& bets = option.bets;
        bets = mapped(changes_between(space_, from_, *to),
                      [&](const Change& each) { return bet_on(item, each, *to); });
        if (bets.empty()) return std::nullopt;
        std::ranges::stable_sort(bets, std::greater{},
                                 [](const Bet& bet) { return bet.share * bet.prospect().excess_over(0); });
        if (!item.recipe->steps.empty() || item.recipe->takes_step_out) confine(item, *to, option);
        double variance = 0;
        for (const auto& bet : bets) {
            option.whole.mean += bet.share * bet.value.q;
            variance += std::pow(bet.share * bet.value.uncertainty, 2);
        }
        option.whole.deviation = std::sqrt(variance);
        option.promise =
            option.whole.excess_over(weighing_.gap) -
            kCostOfFarSlower * (1 - option.whole.chance_over(tempered(kFarSlower) + weighing_.gap));
        // A person has asked for these to be tried, or they have won on this work.
        if (item.recipe->tunes_constants || item.recipe->body || bets.front().is_proven)
            option.promise = std::max(option.promise, weighing_.least_promise.value_or(0));
        return option;
    } catch (const compiler::Unsupported&) {
        return std::nullopt;
    }

    /// Where the parts stay as they are, the steps can be kept from those on which they are likely to lose.
    void confine(const MemoryItem& item, const Schedule& to, Option& option) const {
        if (!std::ranges::equal(space_.outline(from_).parts, space_.outline(to).parts, {}, &Part::key,
                                &Part::key))
            return;
        auto kept = option.bets;
        const auto& lead = option.bets.front().change;
        std::erase_if(kept, [&](const Bet& bet) {
            const bool is_twin = bet.change.situation == lead.situation && bet.change.effects == lead.effects;
            return !is_twin && bet.prospect().chance_over(0) < kChanceBeside;
        });
        if (kept.size() == option.bets.size()) return;
        std::string steps;
        for (const auto& bet : kept) {
            for (const auto& part : bet.change.old_parts)
                steps += compiler::confined(option.steps.empty() ? item.recipe->steps : option.steps, part,
                                            from_.text);
        }
        if (!result_of(item, steps)) return;
        option.steps = std::move(steps);
        option.bets = std::move(kept);
    }

    Bet bet_on(const MemoryItem& item, Change change, const Schedule& to) const {
        const auto& times = weighing_.times;
        if (context_.start != nullptr)
            change.situation.bottleneck = context_.start->verdict.latency->profile.bottleneck;
        Bet bet{.share = share_of_time(change.old_parts),
                .value = weighing_.values.of(item.id, Stage::Refining, change.situation, change.effects)};
        const auto before = times.of(space_, from_, change.old_parts);
        if (const auto after = times.of(space_, to, change.new_parts); before && after) {
            const double gain = std::log(*before / *after);
            bet.value.q = gain > times.noise(*before) ? tempered(gain) : std::min(tempered(gain), 0.0);
            bet.value.uncertainty = 0;
        } else if (context_.start == nullptr && item.is_distilled()) {
            bet.is_proven = weighing_.values.has_won_on(item.id, change.situation.work);
        }
        bet.change = std::move(change);
        return bet;
    }

    /// As timed, or else as the compiler has it roughly.
    double share_of_time(const std::vector<std::string>& parts) const {
        const auto& times = weighing_.times;
        if (const auto whole = times.of(space_, from_, all_parts(space_, from_)))
            return times.of(space_, from_, parts).value_or(0) / *whole;
        const auto& outline = space_.outline(from_);
        double own = 0;
        double whole = 0;
        for (std::size_t i = 0; i < outline.parts.size(); ++i) {
            auto amounts = outline.makeups[i].amounts;
            const double time = amounts[std::string(compiler::kRoughTime)] + 1;
            whole += time;
            own += std::ranges::count(parts, outline.parts[i].name) > 0 ? time : 0;
        }
        return own / whole;
    }

    const Weighing& weighing_;
    const Context& context_;
    ScheduleSpace& space_;
    Schedule from_;
};

void note_weight(const Option& option) {
    const auto& lead = option.bets.front();
    auto& entry = *option.entry;
    entry.q_before = entry.q_after = lead.value.q;
    entry.uncertainty = lead.value.uncertainty;
    entry.promise = option.promise;
    entry.context =
        fmt::format("`{}`, {}", join(lead.change.old_parts, "`, `"), lead.change.situation.in_words());
}

bool is_safe(const Option& option, const std::vector<std::size_t>& touched, const Weighing& weighing,
             const Context& context) {
    const auto& lead = option.bets.front();
    const bool is_draft = context.start == nullptr;
    if (is_draft && weighing.values.of(option.entry->item, Stage::Drafting, lead.change.situation, {}).q <
                        kLeastDraftValue)
        return false;
    const auto is_on_top = [&](const Bet& bet) { return bet.change.overlaps(touched); };
    const double least_chance = is_draft                                      ? kChanceInDraft
                                : std::ranges::any_of(option.bets, is_on_top) ? kChanceOnTop
                                                                              : kChanceBeside;
    return lead.is_proven || (option.whole.mean >= kLeastSafeGain && option.chance() >= least_chance);
}

}  // namespace

std::optional<double> choose_recipes(const Weighing& weighing, std::vector<PoolEntry>& pool,
                                     Context& context) {
    context.is_exact = true;
    std::vector<PoolEntry*> rivals;
    for (auto& entry : pool) {
        if (entry.admission != Admission::PassedOver) continue;
        entry.merit = Merit::Promise;
        rivals.push_back(&entry);
    }
    std::optional<double> most_promise;
    std::vector<std::size_t> touched;
    std::vector<std::string> order;
    for (std::size_t taken = 0; taken < weighing.most && !rivals.empty();) {
        const bool is_first = order.empty();
        const Scales scales(weighing, context);
        std::vector<Option> options;
        for (auto* entry : rivals) {
            if (auto option = scales.weigh(*entry)) {
                options.push_back(*std::move(option));
                if (is_first) note_weight(options.back());
            } else if (is_first) {
                entry->admission = Admission::Refused;
                entry->detail = "it gives no kernel that is new";
            }
        }
        const bool is_bold = is_first && weighing.least_promise;
        std::ranges::stable_sort(options, std::greater{}, [&](const Option& option) {
            return is_bold ? std::pair(false, option.promise)
                           : std::pair(option.bets.front().is_proven, option.whole.mean);
        });
        if (is_first && !options.empty()) most_promise = options.front().promise;
        const auto chosen = std::ranges::find_if(options, [&](const Option& option) {
            return is_bold ? option.promise >= *weighing.least_promise
                           : is_safe(option, touched, weighing, context);
        });
        if (chosen == options.end()) break;

        auto& entry = *chosen->entry;
        note_weight(*chosen);
        entry.chosen = true;
        entry.admission = Admission::Chosen;
        entry.detail = is_bold ? ""
                       : chosen->bets.front().is_proven
                           ? "because it has won on this very work"
                           : fmt::format("with a chance of {:.0f}% to gain", 100 * chosen->chance());
        order.push_back(entry.item);
        context.items.push_back(weighing.memory.find(entry.item));
        if (!chosen->steps.empty()) context.steps[entry.item] = chosen->steps;
        for (const auto& bet : chosen->bets)
            std::ranges::copy(bet.change.operators, std::back_inserter(touched));
        taken += chosen->bets.front().is_proven ? 0 : 1;

        options.erase(chosen);
        std::ranges::stable_sort(options, std::greater{}, &Option::chance);
        rivals = mapped(options, &Option::entry);
        rivals.resize(std::min(rivals.size(), kMostWeighedAgain));
    }
    std::ranges::stable_sort(pool, {}, [&](const PoolEntry& entry) {
        const auto place = std::ranges::find(order, entry.item);
        return std::tuple(!entry.chosen, place == order.end() ? -1 : place - order.begin(), !entry.promise,
                          -entry.promise.value_or(0));
    });
    return most_promise;
}

}  // namespace evokernel
