#pragma once

#include <array>
#include <functional>
#include <unordered_map>

#include "core/domain/attempt.h"
#include "core/domain/method.h"
#include "core/memory/context_values.h"

namespace evokernel {

/// All values, replayed from the log. An update with evidence moves values in context. One without moves the
/// paper's Q1 or Q2 of an item or a start point.
class Values {
public:
    /// The values as they stood after so many updates.
    struct Past {
        const Values* values = nullptr;
        std::size_t updates = 0;

        Value by_paper(const std::string& item, Stage stage, const std::string& target) const;

        /// It holds until values are next asked for.
        const ContextValues& in_context(const std::string& target) const;
    };

    /// Gives what was learned for a target before the log begins.
    using Earlier = std::function<std::vector<ValueUpdate>(const std::string& target)>;

    explicit Values(Earlier earlier = {}) : earlier_(std::move(earlier)) {}

    Past now() const { return {this, count_}; }

    /// An item's value on the whole, under the rule that moved it last.
    Value of(const std::string& item, Stage stage, const std::string& target) const;

    /// The paper's value that `update` would leave.
    Value after(const ValueUpdate& update) const;
    void apply(const ValueUpdate& update);

private:
    static constexpr std::size_t kNoStep = SIZE_MAX;

    /// What one of the paper's updates left.
    struct Step {
        Value value;
        std::size_t position = 0;        ///< in the log
        std::size_t previous = kNoStep;  ///< of the same item, stage and target
    };

    struct Latest {
        std::size_t step = kNoStep;
        bool is_by_paper = false;
    };

    /// An emulator and its device share one. A round is planned by the values at its start and rewarded by
    /// those of now, so the log is followed twice.
    struct Target {
        struct Replay {
            std::optional<ContextValues> values;
            std::size_t learned = 0;
        };
        std::vector<std::pair<std::size_t, ValueUpdate>> log;
        std::optional<ContextValues> before_log;
        std::array<Replay, 2> replays;
    };

    Earlier earlier_;
    std::size_t count_ = 0;
    std::vector<Step> steps_;
    std::unordered_map<std::string, Latest> latest_;
    mutable std::map<std::string, Target> targets_;
};

/// Normalises the paper's refining rewards, PopArt style, by the running mean and deviation of those before.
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
