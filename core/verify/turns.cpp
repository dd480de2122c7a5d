#include "core/verify/turns.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/verify/statistics.h"

namespace evokernel {
namespace {

// A contender is given up after this many turns in a row with nothing but delayed calls, and this much time.
constexpr int kLeastTries = 4;
constexpr Seconds kPatience{3};
constexpr std::size_t kLeastRoundsWhenBusy = 3;

std::size_t fewest_calls(const Samples& samples) {
    return std::ranges::min(samples, {}, &std::vector<double>::size).size();
}

}  // namespace

void TimedTurn::add(double call_us, double lost_us) {
    if (was_delayed(call_us, lost_us))
        met_load = true;
    else
        microseconds.push_back(call_us);
}

TurnTaking::TurnTaking(std::vector<Contender> contenders, Clock clock)
    : contenders_(std::move(contenders)),
      clock_(std::move(clock)),
      start_(clock_()),
      random_(secret_seed()),
      samples_(contenders_.size()) {}

std::vector<double> TurnTaking::undelayed_calls(const Contender& contender) {
    const auto start = clock_();
    for (int tries = 0; tries < kLeastTries || clock_() - start < kPatience; ++tries) {
        auto turn = contender();
        ++turns_;
        turns_under_load_ += turn.met_load ? 1 : 0;
        if (!turn.microseconds.empty()) return std::move(turn.microseconds);
    }
    throw Disturbed("other work on this machine kept delaying the timed calls");
}

void TurnTaking::take_round() {
    std::vector<std::size_t> order(contenders_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    Samples round(contenders_.size());
    for (const auto index : order) round[index] = undelayed_calls(contenders_[index]);
    const auto calls = fewest_calls(round);
    for (const auto index : order)
        std::copy_n(round[index].begin(), calls, std::back_inserter(samples_[index]));
    ++rounds_;
}

Samples take_turns(const std::vector<Contender>& contenders,
                   const std::function<bool(const Samples&, Seconds)>& enough) {
    TurnTaking turns(contenders);
    do {
        turns.take_round();
    } while ((turns.is_busy() && turns.rounds() < kLeastRoundsWhenBusy) ||
             !enough(turns.samples(), turns.elapsed()));
    return turns.samples();
}

Contender combined(std::vector<Contender> parts, std::vector<double> shares, Samples& own) {
    own.resize(parts.size());
    // A part that has had its turn waits for those that must take theirs again.
    return
        [parts = std::move(parts), shares = std::move(shares), &own, held = Samples(own.size())]() mutable {
            TimedTurn whole;
            for (std::size_t i = 0; i < parts.size(); ++i) {
                if (!held[i].empty()) continue;
                auto turn = parts[i]();
                whole.met_load = whole.met_load || turn.met_load;
                std::ranges::copy(turn.microseconds, std::back_inserter(own[i]));
                held[i] = std::move(turn.microseconds);
            }
            for (std::size_t call = 0; call < fewest_calls(held); ++call)
                whole.microseconds.push_back(
                    geometric_mean(held, shares, [&](const auto& calls) { return calls[call]; }));
            if (!whole.microseconds.empty()) held.assign(parts.size(), {});
            return whole;
        };
}

}  // namespace evokernel
