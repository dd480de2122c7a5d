#include "core/memory/context_values.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/compiler/compiler.h"

namespace evokernel {
namespace {

// The variances, and the contexts' shares of them, were fitted to the logs of learning on both targets.
constexpr double kItemVariance = 0.02;
constexpr double kLeftToItemVariance = 0.001;  // where its effects are known, and say nearly all
constexpr double kEffectVariance = 0.007;
constexpr double kRoughTimeVariance = 0.04;
constexpr double kNoiseVariance = 0.0002;
constexpr double kDraftNoiseVariance = 0.2;
constexpr double kFirstWeight = 1;        // of those variances, in observations
constexpr double kGreatestSurprise = 9;   // in variances
constexpr double kRoughTimeWorth = -0.7;  // before anything is learned
constexpr double kLossScale = 0.4;
constexpr double kWidestReward = 20;
constexpr double kLeastRise = 0.1;  // of a win's reward

struct Context {
    std::uint64_t key;
    double share;  ///< of a subject's variance
};

std::uint64_t key_within(std::uint64_t subject, std::uint64_t context) {
    return Random(subject ^ (context * 3)).next();
}

std::uint64_t subject_key(char sort, const std::string& name, Stage stage) {
    return stable_hash(fmt::format("{}{}{}", sort, stage == Stage::Drafting ? 1 : 2, name));
}

std::uint64_t win_key(const std::string& item, const std::string& work) {
    return key_within(subject_key('w', item, Stage::Refining), stable_hash(work));
}

/// The widest first.
std::vector<Context> contexts_of(const Situation& situation) {
    const auto& [kind, size, traits, bottleneck, hardware, work] = situation;
    std::vector<Context> contexts;
    const auto add = [&](double share, const auto&... names) {
        std::uint64_t key = 0;
        ((key = key_within(key, stable_hash(names))), ...);
        contexts.push_back({key, share});
    };
    add(0.05, "anywhere");
    add(0.04, "kind", kind);
    add(0.02, "size", size);
    add(0.06, "kind and size", kind, size);
    if (!bottleneck.empty()) add(0.03, "kind and bottleneck", kind, bottleneck);
    for (const auto& trait : traits) add(0.03, "kind and trait", kind, trait);
    add(0.08, "hardware", hardware);
    add(0.07, "hardware and kind", hardware, kind);
    add(0.8, "work", work, hardware);
    return contexts;
}

}  // namespace

double tempered(double reward) {
    return reward > 0 ? std::asinh(reward) : kLossScale * std::asinh(reward / kLossScale);
}

double untempered(double value) {
    const double bounded = std::clamp(value, tempered(-kWidestReward), tempered(kWidestReward));
    return bounded > 0 ? std::sinh(bounded) : kLossScale * std::sinh(bounded / kLossScale);
}

ContextValues::Belief ContextValues::belief_at(std::uint64_t key) const {
    const auto found = beliefs_.find(key);
    return found != beliefs_.end() ? found->second
           : earlier_ != nullptr   ? earlier_->belief_at(key)
                                   : Belief{};
}

ContextValues::Subject ContextValues::subject_at(std::uint64_t key) const {
    const auto found = subjects_.find(key);
    return found != subjects_.end() ? found->second
           : earlier_ != nullptr    ? earlier_->subject_at(key)
                                    : Subject{1, kFirstWeight};
}

std::vector<ContextValues::Term> ContextValues::terms_of(const std::string& item, Stage stage,
                                                         const Situation& situation,
                                                         const Effects& effects) const {
    std::vector<Term> terms;
    const auto contexts = contexts_of(situation);
    const auto add = [&](std::uint64_t subject, double amount, double first_variance) {
        const double variance = first_variance * subject_at(subject).variance *
                                subject_at(key_within(subject, stable_hash(situation.kind))).variance;
        for (const auto& [context, share] : contexts) {
            const auto key = key_within(subject, context);
            const auto belief = belief_at(key);
            terms.push_back({subject, key, amount, variance * share * belief.doubt, belief});
        }
    };
    add(subject_key('i', item, stage), 1, effects.empty() ? kItemVariance : kLeftToItemVariance);
    for (const auto& [name, amount] : effects)
        add(subject_key('e', name, stage), std::asinh(amount),
            name == compiler::kRoughTime ? kRoughTimeVariance : kEffectVariance);
    return terms;
}

Value ContextValues::of(const std::string& item, Stage stage, const Situation& situation,
                        const Effects& effects) const {
    auto value = overall(item, stage);
    const auto rough = effects.find(std::string(compiler::kRoughTime));
    value.q = rough == effects.end() ? 0 : tempered(kRoughTimeWorth * rough->second);
    double variance = kNoiseVariance;
    for (const auto& term : terms_of(item, stage, situation, effects)) {
        value.q += term.amount * term.belief.mean;
        variance += term.amount * term.amount * term.variance;
    }
    value.uncertainty = std::sqrt(variance);
    return value;
}

Value ContextValues::overall(const std::string& item, Stage stage) const {
    return subject_at(subject_key('i', item, stage)).overall;
}

bool ContextValues::has_won_on(const std::string& item, const std::string& work) const {
    return belief_at(win_key(item, work)).mean > 0;
}

void ContextValues::learn(const ValueUpdate& update) {
    const auto& [situation, effects, is_win, noise] = update.evidence.value();
    const bool is_draft = update.stage == Stage::Drafting;
    const double reward = is_draft ? update.reward : tempered(update.reward);
    const auto value = [&] {
        return of(update.item, update.stage, update.evidence->situation, update.evidence->effects);
    };
    const auto expected = value();
    if (update.is_visit) {
        weigh_error(update, reward - expected.q,
                    std::pow(expected.uncertainty, 2) + (is_draft ? kDraftNoiseVariance : noise * noise));
    }
    // A win that is smaller than was expected is a win all the same, for this item on this work.
    const double least_rise = is_win ? kLeastRise * std::max(is_draft ? 0 : reward, 0.01) : -HUGE_VAL;
    const double least = std::max(expected.q + least_rise, update.is_visit ? -HUGE_VAL : reward);
    const auto subject = subject_key('i', update.item, update.stage);
    if (const double shortfall = least - value().q; shortfall > 0) {
        const auto key = key_within(subject, contexts_of(situation).back().key);
        auto belief = belief_at(key);
        belief.mean += shortfall;
        beliefs_[key] = belief;
    }
    auto own = subject_at(subject);
    auto& overall = own.overall;
    overall.visits += update.is_visit ? 1 : 0;
    overall.wins += update.is_visit && is_win ? 1 : 0;
    // Whether a draft passed is not shared out, and its mean needs no help to rise.
    overall.q += (is_draft ? (is_win ? 1 : -1) - overall.q : std::max(reward - overall.q, least_rise)) /
                 (++own.rewards + 1);
    subjects_[subject] = own;
    if (is_win && !is_draft) beliefs_[win_key(update.item, situation.work)].mean = 1;
}

void ContextValues::forget_visits() {
    for (auto& [key, subject] : subjects_) subject.overall.visits = subject.overall.wins = 0;
}

/// Each belief takes as much of the error as it has of the doubt. A subject that surprises is expected to
/// again.
void ContextValues::weigh_error(const ValueUpdate& update, double error, double variance) {
    std::map<std::uint64_t, double> shares;  // of the doubt, by subject
    for (auto [subject, key, amount, own_variance, belief] :
         terms_of(update.item, update.stage, update.evidence->situation, update.evidence->effects)) {
        const double share = update.rate * amount * amount * own_variance / variance;
        belief.mean += amount * own_variance / variance * error;
        belief.doubt *= 1 - share;
        beliefs_[key] = belief;
        shares[subject] += share;
    }
    const double surprise = std::min(error * error / variance, kGreatestSurprise);
    for (const auto& [anywhere, share] : shares) {
        for (const auto key :
             {anywhere, key_within(anywhere, stable_hash(update.evidence->situation.kind))}) {
            auto subject = subject_at(key);
            subject.weight += share;
            subject.variance *= 1 + share * (surprise - 1) / subject.weight;
            subjects_[key] = subject;
        }
    }
}

}  // namespace evokernel
