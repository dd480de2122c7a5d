#pragma once

#include <optional>
#include <string>

#include "core/domain/usage.h"

namespace evokernel {

/// What one run's calls have taken, against its caps.
class Spending {
public:
    Spending(std::optional<double> max_cost, std::optional<std::int64_t> max_tokens)
        : max_cost_(max_cost), max_tokens_(max_tokens) {}

    void set_caps(std::optional<double> max_cost, std::optional<std::int64_t> max_tokens) {
        max_cost_ = max_cost;
        max_tokens_ = max_tokens;
    }

    /// `estimated_tokens` counts against the cap where the model gave no figure.
    void add(const Usage& usage, std::int64_t estimated_tokens = 0);

    /// Why no more calls may be made, if a cap is reached.
    std::optional<std::string> cap_reached() const;

    /// Whether so many calls, each as dear as the dearest so far, would stay under the caps. So overlapping
    /// calls overshoot a cap no further than a single one would.
    bool has_room_for(int calls) const;

    const Usage& total() const { return total_; }

private:
    struct Amount {
        double cost = 0;
        std::int64_t tokens = 0;
    };

    std::optional<double> max_cost_;
    std::optional<std::int64_t> max_tokens_;
    Usage total_;
    Amount spent_;
    std::optional<Amount> dearest_;
};

}  // namespace evokernel
