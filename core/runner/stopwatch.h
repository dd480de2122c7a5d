#pragma once

#include <chrono>

namespace evokernel::runner {

/// Times one call on the processors, and notices if other work took a core from it meanwhile.
class Stopwatch {
public:
    struct Reading {
        std::chrono::nanoseconds time;
        std::chrono::nanoseconds lost;  ///< the longest that one of the call's threads was kept from running
    };

    /// Wakes the threads, as the operator before this one would have in a model, and waits for a moment at
    /// which each has its core.
    explicit Stopwatch(bool uses_threads);

    Reading stop() const;

private:
    bool uses_threads_;
    std::chrono::steady_clock::time_point start_;
};

}  // namespace evokernel::runner
