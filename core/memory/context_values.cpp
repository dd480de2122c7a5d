#include "core/memory/context_values.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/compiler/compiler.h"

namespace evokernel {
namespace {

constexpr double kItemVariance = 0.01;
constexpr double kEffectVariance = 0.02;
constexpr double kNoiseVariance = 0.001;
constexpr double kDraftNoiseVariance = 0.2;
constexpr double kFirstWeight = 2;         // of the variances above, in observations
constexpr double kGreatestSurprise = 9;    // in variances
constexpr double kRoughTimeWorth = -0.5;   // before anything is learned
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
    add(0.3, "anywhere");
    add(0.2, "kind", kind);
    add(0.05, "size", size);
    add(0.1, "kind and size", kind, size);
    if (!bottleneck.empty()) add(0.05, "kind and bottleneck", kind, bottleneck);
    for (const auto& trait : traits) add(0.07, "kind and trait", kind, trait);
    add(0.1, "hardware", hardware);
    add(0.1, "hardware and kind", hardware, kind);
    add(0.4, "work", work, hardware);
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
    return found != beliefs_.end() ? found->second : earlier_ != nullptr ? earlier_->belief_at(key) : Belief{};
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
        const double variance = first_variance * subject_at(subject).variance;
        for (const auto& [context, share] : contexts) {
            const auto key = key_within(subject, context);
            const auto belief = belief_at(key);
            terms.push_back({subject, key, amount, variance * share * belief.doubt, belief});
        }
    };
    add(subject_key('i', item, stage), 1, kItemVariance);
    for (const auto& [name, amount] : effects)
        add(subject_key('e', name, stage), tempered(std::abs(amount)) * (amount < 0 ? -1 : 1), kEffectVariance);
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
    const auto& [situation, effects, is_win] = update.evidence.value();
    const bool is_draft = update.stage == Stage::Drafting;
    const double reward = is_draft ? update.reward : tempered(update.reward);
    // A win that is smaller than was expected is a win all the same.
    const auto error_from = [&, is_win = is_win](double expected) {
        return is_win ? std::max(reward - expected, kLeastRise * std::max(reward, 0.01)) : reward - expected;
    };
    const auto expected = of(update.item, update.stage, situation, effects);
    const double error = error_from(expected.q);
    const double variance = expected.uncertainty * expected.uncertainty + (is_draft ? kDraftNoiseVariance : 0);

    std::map<std::uint64_t, double> shares;  // of the doubt, by subject
    for (auto [subject, key, amount, own_variance, belief] :
         terms_of(update.item, update.stage, situation, effects)) {
        const double share = amount * amount * own_variance / variance;
        belief.mean += amount * own_variance / variance * error;
        belief.doubt *= 1 - update.rate * share;
        beliefs_[key] = belief;
        shares[subject] += update.rate * share;
    }
    const double surprise = std::min(error * error / variance, kGreatestSurprise);
    for (const auto& [key, share] : shares) {
        auto subject = subject_at(key);
        subject.weight += share;
        subject.variance *= 1 + share * (surprise - 1) / subject.weight;
        subjects_[key] = subject;
    }
    auto& own = subjects_[subject_key('i', update.item, update.stage)].overall;
    own.visits += update.is_visit ? 1 : 0;
    own.wins += update.is_visit && is_win ? 1 : 0;
    own.q += error_from(own.q) / (std::max(own.visits, 1) + 1);
    if (is_win && !is_draft) beliefs_[win_key(update.item, situation.work)].mean = 1;
}

}  // namespace evokernel
