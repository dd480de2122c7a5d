#pragma once

#include <unordered_map>

#include "core/domain/attempt.h"
#include "core/domain/method.h"

namespace evokernel {

/// Q1 and Q2 of every item and start point, on each target.
class Values {
public:
    /// The values as they stood after so many updates.
    struct Past {
        const Values* values = nullptr;
        std::size_t updates = 0;

        Value of(const std::string& item, Stage stage, const std::string& target) const;
    };

    Past now() const { return {this, steps_.size()}; }
    Value of(const std::string& item, Stage stage, const std::string& target) const {
        return now().of(item, stage, target);
    }

    /// The value that `update` would leave.
    Value after(const ValueUpdate& update) const;
    void apply(const ValueUpdate& update);

private:
    static constexpr std::size_t kNoStep = SIZE_MAX;

    /// What one update left.
    struct Step {
        Value value;
        std::size_t previous = kNoStep;  ///< of the same item, stage and target
    };

    std::vector<Step> steps_;
    std::unordered_map<std::string, std::size_t> last_steps_;
};

/// Normalises refining rewards, PopArt style, by the running mean and deviation of those before.
class RewardScale {
public:
    Reward normalise(double raw, const Method& method) const;
    void observe(double raw);

private:
    int count_ = 0;
    double mean_ = 0;
    double squares_ = 0;
};

}  // namespace evokernel
