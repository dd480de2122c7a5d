#pragma once

#include <functional>
#include <random>

#include "core/base/process.h"

// Taking turns on a machine that may be busy with other work.
namespace evokernel {

constexpr int kCallsPerTurn = 3;

/// Whether a call that lost this much time to other work says nothing of its speed.
inline bool was_delayed(double microseconds, double lost_us) {
    constexpr double kHarmlessShare = 0.1;
    constexpr double kHarmlessMicroseconds = 5;  // reading the clocks takes a few
    return lost_us > kHarmlessShare * microseconds + kHarmlessMicroseconds;
}

/// A few timed calls.
struct TimedTurn {
    TimedTurn(std::vector<double> calls = {}, bool is_under_load = false)
        : microseconds(std::move(calls)), met_load(is_under_load) {}

    std::vector<double> microseconds;  ///< of those that were not delayed, which may be none
    bool met_load;                     ///< something else wanted the cores, during the calls or between them

    /// Adds a call, unless it was delayed.
    void add(double call_us, double lost_us);
};

/// Takes one turn on the machine.
using Contender = std::function<TimedTurn()>;

/// The calls of each contender.
using Samples = std::vector<std::vector<double>>;

/// Gives contenders their turns, a round at a time.
class TurnTaking {
public:
    using Clock = std::function<Seconds()>;
    static Seconds steady_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

    explicit TurnTaking(std::vector<Contender> contenders, Clock clock = steady_time);

    /// A turn for each, in random order. One whose calls were all delayed is taken again. Throws Disturbed if
    /// that keeps happening.
    void take_round();

    /// Equally many of each, so that they stay paired.
    const Samples& samples() const { return samples_; }
    std::size_t rounds() const { return rounds_; }
    Seconds elapsed() const { return clock_() - start_; }

    /// On a busy machine, even a call that was not delayed may find its caches emptied by others.
    bool is_busy() const { return 2 * turns_under_load_ > turns_; }

private:
    std::vector<double> undelayed_calls(const Contender& contender);

    std::vector<Contender> contenders_;
    Clock clock_;
    Seconds start_;
    std::mt19937_64 random_;
    Samples samples_;
    std::size_t rounds_ = 0;
    int turns_ = 0;
    int turns_under_load_ = 0;
};

/// Takes rounds until `enough(samples of each, time so far)`, and a few more on a busy machine. Throws
/// Disturbed.
Samples take_turns(const std::vector<Contender>& contenders,
                   const std::function<bool(const Samples&, Seconds)>& enough);

/// A turn of each of `parts`, whose calls count as one call of their geometric mean. `own` keeps each part's.
Contender combined(std::vector<Contender> parts, std::vector<double> shares, Samples& own);

}  // namespace evokernel
