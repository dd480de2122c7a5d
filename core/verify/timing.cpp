#include "core/verify/timing.h"

#include <cmath>
#include <numeric>
#include <random>

#include "core/base/random.h"
#include "core/target/target.h"

namespace evokernel {
namespace {

constexpr double kSlowCallMicroseconds = 1e5;
// What a message there and back may take. A process that reports more time saved than this is not believed.
constexpr double kRoundTripMicroseconds = 500;

// Smaller gaps are ties, however well they are measured or however exact the model is about itself.
constexpr double kNoiseBand = 1.03;
constexpr double kModelledBand = 1.001;

// A duel looks at its data after every round, and each look is a chance to be lucky. These bars were set by
// replaying recorded timings of a noisy machine, for 1% false wins and 2% missed gains.
constexpr double kGainNotToMiss = 1.09;
constexpr double kEvidenceToWinEarly = 7;
constexpr double kEvidenceToGiveUp = 3.5;
constexpr double kEvidenceAtTheEnd = 3.3;
constexpr std::size_t kLeastRounds = 3;
constexpr std::size_t kMostRounds = 40;
constexpr Seconds kMostEffort{5.5};
constexpr double kObviousGap = 1.5;

Standing standing_at(double speedup, double band) {
    return speedup >= band ? Standing::Faster : speedup <= 1 / band ? Standing::Slower : Standing::Tie;
}

/// The candidate's lead over the rival, as a log ratio. The calls of one process share its luck, so the
/// evidence is counted in rounds and not in calls.
class Lead {
public:
    void update(const Samples& samples) {
        round_ends_.push_back(samples[0].size());
        std::vector<double> calls(samples[0].size());
        for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = std::log(samples[1][i] / samples[0][i]);
        least_ = std::exp(std::ranges::min(calls));
        most_ = std::exp(std::ranges::max(calls));
        calls = winsorised(calls);
        rounds_.clear();
        std::size_t start = 0;
        for (const auto end : round_ends_)
            rounds_.push_back(mean_of({&calls[std::exchange(start, end)], calls.data() + end}));
    }

    bool is_settled(Seconds elapsed) const {
        if (is_obviously_slower() || is_obviously_faster()) return true;
        if (rounds_.size() < kLeastRounds) return false;
        if (rounds_.size() == kMostRounds || elapsed > kMostEffort) return true;
        return speedup() >= kNoiseBand
                   ? evidence_against(0, rounds_) > kEvidenceToWinEarly
                   : evidence_against(std::log(kGainNotToMiss), rounds_) > kEvidenceToGiveUp;
    }

    Comparison comparison() const {
        const bool is_real = is_obviously_slower() || is_obviously_faster() ||
                             evidence_against(0, rounds_) > kEvidenceAtTheEnd;
        return {is_real ? standing_at(speedup(), kNoiseBand) : Standing::Tie, speedup()};
    }

private:
    double speedup() const { return std::exp(mean_of(rounds_)); }
    bool is_obviously_slower() const { return most_ < 1 / kObviousGap; }
    bool is_obviously_faster() const { return least_ > kObviousGap && rounds_.size() >= kLeastRounds; }

    std::vector<std::size_t> round_ends_;
    std::vector<double> rounds_;
    double least_ = 1;  ///< the extremes of the calls' speed-ups
    double most_ = 1;
};

}  // namespace

Contender kernel_contender(Bench& bench, fs::path library, const Trials& trials, bool checked) {
    return [&bench, library = std::move(library), &trials, checked] {
        KernelProcess process(bench, library);
        const auto& warm_up = trials.all().back();
        process.warm_up(warm_up);
        std::vector<double> microseconds;
        double unreported = std::numeric_limits<double>::infinity();
        for (const auto& trial : trials.all()) {
            if (!trial.typical || (&trial == &warm_up && !microseconds.empty())) continue;
            const auto call = process.call(trial);
            if (const auto fault = checked ? bench.arena.judge(trial) : std::nullopt) {
                throw Rejection(
                    "numeric failure in a timed call, though the checks before passed: {} Look for a race, "
                    "or state kept between calls.",
                    *fault);
            }
            microseconds.push_back(call.microseconds);
            unreported = std::min(unreported, call.round_trip_us - call.microseconds);
            if (microseconds.size() == kCallsPerTurn || call.microseconds > kSlowCallMicroseconds) break;
        }
        // A real device's round trip is mostly the copying of tensors.
        if (find_target(bench.problem.target).accelerator != nullptr) return microseconds;
        for (auto& time : microseconds) time += std::max(0.0, unreported - kRoundTripMicroseconds);
        return microseconds;
    };
}

Samples take_turns(const std::vector<Contender>& contenders,
                   const std::function<bool(const Samples&, Seconds)>& enough) {
    const auto start = std::chrono::steady_clock::now();
    std::mt19937_64 random(secret_seed());
    std::vector<std::size_t> order(contenders.size());
    std::iota(order.begin(), order.end(), 0);
    Samples samples(contenders.size());
    do {
        std::ranges::shuffle(order, random);
        Samples round(contenders.size());
        for (const auto index : order) round[index] = contenders[index]();
        // Equal counts keep the samples paired.
        const auto calls = std::ranges::min(round, {}, &std::vector<double>::size).size();
        for (const auto index : order)
            std::copy_n(round[index].begin(), calls, std::back_inserter(samples[index]));
    } while (!enough(samples, std::chrono::steady_clock::now() - start));
    return samples;
}

Contender combined(std::vector<Contender> parts, Samples& own) {
    own.resize(parts.size());
    return [parts = std::move(parts), &own] {
        Samples turns;
        for (const auto& part : parts) {
            auto& kept = own[turns.size()];
            std::ranges::copy(turns.emplace_back(part()), std::back_inserter(kept));
        }
        std::vector<double> means(std::ranges::min(turns, {}, &std::vector<double>::size).size());
        for (std::size_t call = 0; call < means.size(); ++call)
            means[call] = geometric_mean(turns, [&](const auto& turn) { return turn[call]; });
        return means;
    };
}

Comparison compare_latencies(const Latency& candidate, const Latency& rival) {
    const double band = candidate.kind == LatencyKind::Measured ? kNoiseBand : kModelledBand;
    const double speedup = rival.microseconds / candidate.microseconds;
    return {standing_at(speedup, band), speedup};
}

Duel duel(const Contender& candidate, const Contender& rival) {
    Lead lead;
    const auto samples = take_turns({candidate, rival}, [&](const Samples& so_far, Seconds elapsed) {
        lead.update(so_far);
        return lead.is_settled(elapsed);
    });
    return {samples[0], lead.comparison()};
}

}  // namespace evokernel
