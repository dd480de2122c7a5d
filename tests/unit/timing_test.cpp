#include "core/verify/timing.h"

#include <gmock/gmock.h>

#include "core/base/random.h"

namespace evokernel {
namespace {

/// Made-up times from a noisy machine: 12% either way on each call, a bias for each process, and some stalls.
Contender simulated(double microseconds, std::uint64_t seed, int* turns = nullptr) {
    return [=, random = Random(seed)]() mutable {
        if (turns != nullptr) ++*turns;
        const double bias = 1 + 0.1 * random.uniform();
        std::vector<double> calls(3);
        for (auto& call : calls)
            call = microseconds * bias * (random.chance(0.05) ? 3 : 0.88 + 0.24 * random.uniform());
        return calls;
    };
}

int wins_of(double microseconds) {
    int wins = 0;
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        wins += duel(simulated(microseconds, seed), simulated(100, seed + 10000)).comparison.standing ==
                        Standing::Faster
                    ? 1
                    : 0;
    }
    return wins;
}

TEST(Duel, NoiseDoesNotWin) { EXPECT_LT(wins_of(100), 40); }

TEST(Duel, ARealGainDoes) { EXPECT_GE(wins_of(91), 1900); }

TEST(Duel, AGaugedRatioIsCloseAndLeansNeitherWay) {
    std::vector<double> errors;
    errors.reserve(500);
    for (std::uint64_t seed = 0; seed < 500; ++seed)
        errors.push_back(
            std::log(gauge(simulated(95, seed), simulated(100, seed + 10000)).comparison.speedup * 0.95));
    EXPECT_LT(std::abs(mean_of(errors)), 0.004);
    EXPECT_LT(standard_error_of(errors) * std::sqrt(500.0), 0.025);
}

TEST(Duel, AClearlySlowerCandidateGetsOneTurn) {
    int turns = 0;
    EXPECT_EQ(duel(simulated(1000, 1, &turns), simulated(100, 2)).comparison.standing, Standing::Slower);
    EXPECT_EQ(turns, 1);
}

/// A machine whose other work takes a core from `delayed` of the calls, and has emptied the caches before
/// half of the rest. A turn there takes a tenth of a second.
struct BusyMachine {
    double delayed = 0.5;
    Seconds now{};

    Contender contender(double microseconds, std::uint64_t seed) {
        return [=, this, random = Random(seed)]() mutable {
            now += Seconds(0.1);
            TimedTurn turn({}, true);
            for (int call = 0; call < kCallsPerTurn; ++call) {
                const double lost = random.chance(delayed) ? 4000 * (1 + random.uniform()) : 0;
                turn.add(
                    microseconds * (random.chance(0.5) ? 1.8 : 1) * (0.9 + 0.2 * random.uniform()) + lost,
                    lost);
            }
            return turn;
        };
    }

    Standing standing_of(double microseconds, std::uint64_t seed) try {
        return duel(contender(microseconds, seed), contender(100, seed + 10000), [&] { return now; })
            .comparison.standing;
    } catch (const Disturbed&) {
        return Standing::Undecided;
    }

    int count(Standing standing, double microseconds, std::uint64_t duels) {
        int found = 0;
        for (std::uint64_t seed = 0; seed < duels; ++seed)
            found += standing_of(microseconds, seed) == standing ? 1 : 0;
        return found;
    }
};

TEST(Duel, OnABusyMachineNoiseNeitherWinsNorLoses) {
    EXPECT_LT(BusyMachine().count(Standing::Faster, 100, 600), 6);
    EXPECT_LT(BusyMachine().count(Standing::Slower, 100, 600), 6);
}

TEST(Duel, OnABusyMachineALargeGapStillShows) {
    EXPECT_EQ(BusyMachine().count(Standing::Faster, 25, 100), 100);
    EXPECT_EQ(BusyMachine().count(Standing::Slower, 400, 100), 100);
}

TEST(Duel, IsUndecidedIfEveryCallIsDelayed) {
    BusyMachine machine{.delayed = 1};
    EXPECT_EQ(machine.standing_of(25, 0), Standing::Undecided);
    EXPECT_LT(machine.now, Seconds(5));
}

TEST(Turns, AtSeveralSizesRepeatOnlyTheSizeThatWasDelayed) {
    int steady_turns = 0;
    Samples by_size;
    const auto both =
        combined({[&] { return ++steady_turns, TimedTurn(std::vector{4.0}); },
                  [turn = 0]() mutable { return ++turn < 3 ? TimedTurn{} : TimedTurn(std::vector{16.0}); }},
                 {0.5, 0.5}, by_size);
    EXPECT_EQ(take_turns({both}, [](const Samples&, Seconds) { return true; }), Samples{{8}});
    EXPECT_EQ(steady_turns, 1);
    EXPECT_EQ(by_size, (Samples{{4}, {16}}));
}

TEST(RecordedLatencies, AreComparedOnlyIfUndisturbedAndOfOneMachine) {
    const Latency here{.microseconds = 10, .device = "X, 4 threads", .machine = "a"};
    const auto against = [&](const Latency& other) { return compare_latencies(here, other).standing; };
    EXPECT_EQ(against({.microseconds = 20, .device = "X, 4 threads", .machine = "a"}), Standing::Faster);
    EXPECT_EQ(against({.microseconds = 20, .device = "X, 2 threads", .machine = "a"}), Standing::Undecided);
    EXPECT_EQ(against({.microseconds = 20, .device = "X, 4 threads", .machine = "b"}), Standing::Undecided);
    EXPECT_EQ(against({.microseconds = 20, .device = "X, 4 threads", .machine = "a", .is_disturbed = true}),
              Standing::Undecided);
}

TEST(Estimate, GivesTheMedianAndItsInterval) {
    std::vector<double> samples;
    for (int value = 100; value > 0; --value) samples.push_back(value);
    const auto [median, low, high] = estimate(samples);
    EXPECT_EQ(median, 50.5);
    EXPECT_EQ(low, 40);  // the ranks that the binomial distribution gives
    EXPECT_EQ(high, 61);
}

}  // namespace
}  // namespace evokernel
