#pragma once

#include "core/verify/kernel_process.h"
#include "core/verify/statistics.h"
#include "core/verify/turns.h"

namespace evokernel {

/// Each turn is a fresh process, which warms up on one trial and is timed on others. So a timed call is the
/// first that its process has seen of those values, and nothing kept from an earlier call can help it.
/// With `checked`, a timed call's wrong output throws Rejection.
Contender kernel_contender(Verification& verification, fs::path library, const Trials& trials, bool checked);

/// Compares two recorded latencies, if they can be compared. For measured ones, a duel is far more exact.
Comparison compare_latencies(const Latency& candidate, const Latency& rival);

struct Duel {
    std::vector<double> microseconds;  ///< the candidate's
    Comparison comparison;
};

/// Interleaves the two until it is clear which is faster. Most of the effort goes to a candidate that may
/// win. Throws Disturbed if other work on the machine leaves that unclear.
Duel duel(const Contender& candidate, const Contender& rival,
          const TurnTaking::Clock& clock = TurnTaking::steady_time);

/// Interleaves the two until their ratio is known closely. A duel's ratio is no such measure, since it stops
/// when its luck is best.
Duel gauge(const Contender& candidate, const Contender& yardstick,
           const TurnTaking::Clock& clock = TurnTaking::steady_time);

}  // namespace evokernel
