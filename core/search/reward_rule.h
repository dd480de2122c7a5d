#pragma once

#include "core/generate/schedule_space.h"
#include "core/records/records.h"

namespace evokernel {

/// How a verdict becomes a reward, and a reward moves values.
class RewardRule {
public:
    virtual ~RewardRule() = default;

    /// Nothing if the verdict decides nothing.
    virtual std::optional<Reward> reward(const Attempt& attempt) const = 0;

    /// Those that follow from the attempt's reward. Notes each value's change in its retrieval.
    virtual std::vector<ValueUpdate> updates(Attempt& attempt) const = 0;
};

std::unique_ptr<const RewardRule> paper_rule(const Method& method, const Records& records);
std::unique_ptr<const RewardRule> change_rule(const Method& method, const Records& records,
                                              ScheduleSpaces& spaces);

}  // namespace evokernel
