#include "core/verify/timing.h"

#include <cmath>

#include "core/backend/target.h"
#include "core/base/machine.h"
#include "core/domain/latencies.h"
#include "core/verify/on_device.h"

namespace evokernel {
namespace {

constexpr double kSlowCallMicroseconds = 1e5;
// What a message there and back may take. A process that reports more time saved than this is not believed.
constexpr double kRoundTripMicroseconds = 500;
// A thread that has waited this long for its core finds other work in the cache, and has to fetch its own
// again.
constexpr double kEvictingWaitMicroseconds = 1000;
constexpr double kCodeRefillMicroseconds = 10;
constexpr double kRefillBytesPerMicrosecond = 25e3;

// Smaller gaps are ties, however well they are measured or however exact the model is about itself.
constexpr double kNoiseBand = 1.03;
constexpr double kModelledBand = 1.001;

// A duel looks at its data after every round, and each look is a chance to be lucky. These bars were set by
// replaying recorded timings of a noisy machine, for 1% false wins and 2% missed gains.
constexpr double kGainNotToMiss = 1.09;
struct Bars {
    double to_win_early;
    double to_give_up;
    double at_the_end;
    std::size_t least_rounds;
    std::size_t least_rounds_to_lose;  ///< by an obvious gap
};
constexpr Bars kUsualBars{7, 3.5, 3.3, 3, 1};
// On a busy machine, and for the shortest calls on any, times are either warm or cold, and far apart.
constexpr Bars kScatteredBars{9, 3.5, 6.5, 6, 6};
constexpr double kShortCallMicroseconds = 10;
constexpr std::size_t kMostRounds = 40;
constexpr Seconds kMostEffort{5.5};
constexpr double kLeastTimedShare = 0.02;
constexpr double kObviousGap = 1.5;

constexpr std::size_t kLeastGaugingRounds = 8;
constexpr double kGaugingError = 0.012;  // the standard error of the log ratio

Standing standing_at(double speedup, double band) {
    return speedup >= band ? Standing::Faster : speedup <= 1 / band ? Standing::Slower : Standing::Tie;
}

/// The candidate's lead over the rival, as a log ratio. The calls of one process share its luck, so the
/// evidence is counted in rounds and not in calls.
class Lead {
public:
    void update(const TurnTaking& turns) {
        const auto& samples = turns.samples();
        is_busy_ = turns.is_busy();
        is_scattered_ = is_busy_ || std::ranges::min(samples[0]) < kShortCallMicroseconds;
        timed_ = Seconds((mean_of(samples[0]) + mean_of(samples[1])) *
                         static_cast<double>(samples[0].size()) / 1e6);
        round_ends_.push_back(samples[0].size());
        std::vector<double> calls(samples[0].size());
        for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = std::log(samples[1][i] / samples[0][i]);
        least_ = std::exp(std::ranges::min(calls));
        most_ = std::exp(std::ranges::max(calls));
        // Between warm and cold calls, the rarer kind are no outliers, but the spread itself.
        if (!is_scattered_) calls = winsorised(calls);
        rounds_.clear();
        std::size_t start = 0;
        for (const auto end : round_ends_)
            rounds_.push_back(mean_of({&calls[std::exchange(start, end)], calls.data() + end}));
    }

    bool is_settled(Seconds elapsed) const {
        if (is_obvious()) return true;
        // Where the time has gone on other work and not on the calls, only an obvious gap is worth waiting
        // for.
        const bool is_hopeless =
            is_busy_ && !has_wide_gap() && elapsed > kMostEffort && timed_ < kLeastTimedShare * elapsed;
        if (rounds_.size() < bars().least_rounds) return is_hopeless;
        if (rounds_.size() == kMostRounds || elapsed > kMostEffort) return true;
        return speedup() >= kNoiseBand ? evidence_against(0, rounds_) > bars().to_win_early
                                       : rules_out_a_gain() && is_decided();
    }

    /// On a busy machine, wide scatter is no proof of a tie.
    bool is_decided() const {
        if (!is_busy_) return true;
        const bool is_close = std::abs(mean_of(rounds_)) < std::log(kGainNotToMiss) && rules_out_a_gain();
        return rounds_.size() >= bars().least_rounds && (is_real() || is_close);
    }

    bool is_gauged(Seconds elapsed) const {
        if (rounds_.size() < kUsualBars.least_rounds) return false;
        if (most_ < 1 / kObviousGap || rounds_.size() == kMostRounds || elapsed > kMostEffort) return true;
        return rounds_.size() >= kLeastGaugingRounds &&
               standard_error_of(winsorised(rounds_)) < kGaugingError;
    }

    Comparison gauged() const {
        const double ratio = std::exp(mean_of(winsorised(rounds_)));
        return {standing_at(ratio, kNoiseBand), ratio};
    }

    Comparison comparison() const {
        return {is_real() ? standing_at(speedup(), kNoiseBand) : Standing::Tie, speedup()};
    }

private:
    const Bars& bars() const { return is_scattered_ ? kScatteredBars : kUsualBars; }
    double speedup() const { return std::exp(mean_of(rounds_)); }
    bool rules_out_a_gain() const {
        return evidence_against(std::log(kGainNotToMiss), rounds_) > bars().to_give_up;
    }
    bool is_real() const { return is_obvious() || evidence_against(0, rounds_) > bars().at_the_end; }
    bool has_wide_gap() const { return most_ < 1 / kObviousGap || least_ > kObviousGap; }
    bool is_obvious() const {
        return (most_ < 1 / kObviousGap && rounds_.size() >= bars().least_rounds_to_lose) ||
               (least_ > kObviousGap && rounds_.size() >= bars().least_rounds);
    }

    bool is_busy_ = false;
    bool is_scattered_ = false;
    Seconds timed_{};  ///< all the calls together
    std::vector<std::size_t> round_ends_;
    std::vector<double> rounds_;
    double least_ = 1;  ///< the extremes of the calls' speed-ups
    double most_ = 1;
};

/// The time that every round trip took beyond its call, its waits for a core and the messages.
double unexplained_us(const std::vector<KernelProcess::Call>& calls) {
    double least = std::numeric_limits<double>::infinity();
    for (const auto& call : calls)
        least = std::min(least, call.round_trip_us - call.microseconds - call.queued_us);
    return std::max(0.0, least - kRoundTripMicroseconds);
}

TimedTurn turn_of(const std::vector<KernelProcess::Call>& calls, const Problem& problem) {
    // A real device's round trip is mostly the copying of tensors.
    const double unexplained = find_target(problem.target).accelerator == nullptr ? unexplained_us(calls) : 0;
    const double refill =
        kCodeRefillMicroseconds +
        static_cast<double>(std::min(problem.bytes(), this_machine().l2_bytes)) / kRefillBytesPerMicrosecond;
    TimedTurn turn;
    for (const auto& call : calls) {
        const bool waited = call.longest_wait_us > kEvictingWaitMicroseconds;
        // On an idle machine, unexplained time was understated by the process. On a busy one, nobody can
        // tell.
        turn.add(call.microseconds + unexplained, call.lost_us + (waited ? refill + unexplained : 0));
        turn.met_load =
            turn.met_load || call.longest_wait_us > kEvictingWaitMicroseconds + call.microseconds / 10;
    }
    return turn;
}

}  // namespace

Contender kernel_contender(Verification& verification, fs::path library, const Trials& trials, bool checked) {
    // On processors, each process has its own luck. A device's times have none, and it is slow to open.
    const auto card = card_for(verification.sandbox, verification.problem);
    const auto kept = card && card->is_shared ? std::make_shared<std::optional<KernelProcess>>() : nullptr;
    return [&verification, library = std::move(library), &trials, checked, kept] {
        std::optional<KernelProcess> own;
        auto& slot = kept ? *kept : own;
        if (!slot) slot.emplace(verification, library, std::identity(), KernelProcess::Purpose::Timing);
        auto& process = *slot;
        const auto& warm_up = trials.all().back();
        process.warm_up(warm_up);
        std::vector<KernelProcess::Call> calls;
        for (const auto& trial : trials.all()) {
            if (!trial.typical || (&trial == &warm_up && !calls.empty())) continue;
            calls.push_back(process.call(trial));
            if (const auto fault = checked ? verification.arena.judge(trial) : std::nullopt) {
                throw Rejection(
                    "numeric failure in a timed call, though the checks before passed: {} Look for a race, "
                    "or state kept between calls.",
                    *fault);
            }
            if (calls.size() == kCallsPerTurn || calls.back().microseconds > kSlowCallMicroseconds) break;
        }
        return turn_of(calls, trials.call());
    };
}

Comparison compare_latencies(const Latency& candidate, const Latency& rival) {
    const auto speedup = speedup_of(candidate, rival);
    if (!speedup) return {Standing::Undecided};
    return {standing_at(*speedup, candidate.kind == LatencyKind::Measured ? kNoiseBand : kModelledBand),
            *speedup};
}

Duel duel(const Contender& candidate, const Contender& rival, const TurnTaking::Clock& clock) {
    TurnTaking turns({candidate, rival}, clock);
    Lead lead;
    do {
        turns.take_round();
        lead.update(turns);
    } while (!lead.is_settled(turns.elapsed()));
    if (!lead.is_decided()) throw Disturbed("other work on this machine scattered the times too widely");
    return {turns.samples()[0], lead.comparison()};
}

Duel gauge(const Contender& candidate, const Contender& yardstick, const TurnTaking::Clock& clock) {
    TurnTaking turns({candidate, yardstick}, clock);
    Lead lead;
    do {
        turns.take_round();
        lead.update(turns);
    } while (!lead.is_gauged(turns.elapsed()));
    return {turns.samples()[0], lead.gauged()};
}

}  // namespace evokernel
