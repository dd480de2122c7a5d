#pragma once

#include <functional>

#include "core/verify/kernel_process.h"
#include "core/verify/statistics.h"

namespace evokernel {

constexpr int kCallsPerTurn = 3;

/// Takes one turn on the machine, and gives the microseconds of the few calls that it timed.
using Contender = std::function<std::vector<double>()>;

/// Each turn is a fresh process, which warms up on one trial and is timed on others. So a timed call is the
/// first that its process has seen of those values, and nothing kept from an earlier call can help it.
/// With `checked`, a timed call's wrong output throws Rejection.
Contender kernel_contender(Bench& bench, fs::path library, const Trials& trials, bool checked);

/// Gives every contender a turn, in random order, until `enough(samples of each, time so far)`.
using Samples = std::vector<std::vector<double>>;
Samples take_turns(const std::vector<Contender>& contenders,
                   const std::function<bool(const Samples&, Seconds)>& enough);

/// A turn of each of `parts`, whose calls count as one call of their geometric mean. `own` keeps each part's.
Contender combined(std::vector<Contender> parts, Samples& own);

/// Compares two recorded latencies of one kind. For measured ones, a duel is far more exact.
Comparison compare_latencies(const Latency& candidate, const Latency& rival);

struct Duel {
    std::vector<double> microseconds;  ///< the candidate's
    Comparison comparison;
};

/// Interleaves the two until it is clear which is faster. Most of the effort goes to a candidate that may
/// win.
Duel duel(const Contender& candidate, const Contender& rival);

}  // namespace evokernel
