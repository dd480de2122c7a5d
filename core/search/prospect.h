#pragma once

#include <cmath>
#include <numbers>

namespace evokernel {

/// A log speed-up that is not known yet.
struct Prospect {
    double mean = 0;
    double deviation = 0;

    double chance_over(double bar) const {
        return deviation == 0 ? static_cast<double>(mean > bar)
                              : std::erfc((bar - mean) / deviation / std::numbers::sqrt2) / 2;
    }

    /// By how much it is expected to pass `bar`, where falling short counts as nothing.
    double excess_over(double bar) const {
        if (deviation == 0) return std::max(mean - bar, 0.0);
        const double distance = (mean - bar) / deviation;
        return (mean - bar) * chance_over(bar) +
               deviation * std::exp(-distance * distance / 2) / std::sqrt(2 * std::numbers::pi);
    }
};

}  // namespace evokernel
