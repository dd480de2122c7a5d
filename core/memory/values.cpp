#include "core/memory/values.h"

#include <cmath>
#include <utility>

namespace evokernel {
namespace {

std::string key_of(const std::string& item, Stage stage, const std::string& target) {
    return item + (stage == Stage::Drafting ? "\n1" : "\n2") + target;
}

}  // namespace

Value Values::Past::of(const std::string& item, Stage stage, const std::string& target) const {
    if (values == nullptr) return {};
    const auto last = values->last_steps_.find(key_of(item, stage, target));
    auto step = last == values->last_steps_.end() ? kNoStep : last->second;
    while (step != kNoStep && step >= updates) step = values->steps_[step].previous;
    if (step != kNoStep) return values->steps_[step].value;
    // What was learned on the emulator is the device's first guess.
    return {.q = target.ends_with(kEmulatedSuffix)
                     ? 0
                     : of(item, stage, std::string(target).append(kEmulatedSuffix)).q};
}

Value Values::after(const ValueUpdate& update) const {
    const auto [q, visits] = of(update.item, update.stage, update.target);
    return {q + update.rate * (update.reward - q), visits + (update.is_visit ? 1 : 0)};
}

void Values::apply(const ValueUpdate& update) {
    const auto value = after(update);
    auto& last =
        last_steps_.try_emplace(key_of(update.item, update.stage, update.target), kNoStep).first->second;
    steps_.push_back({value, std::exchange(last, steps_.size())});
}

Reward RewardScale::normalise(double raw, const Method& method) const {
    if (method.normalising == Normalising::None) return {raw, raw};
    // One reward has no spread, so until there are two the scale is left alone.
    const double deviation = count_ < 2 ? 1 : std::max(std::sqrt(squares_ / count_), method.min_deviation);
    return {raw, std::clamp((raw - mean_) / deviation, -method.reward_clip, method.reward_clip), mean_,
            deviation};
}

void RewardScale::observe(double raw) {
    const double distance = raw - mean_;
    mean_ += distance / ++count_;
    squares_ += distance * (raw - mean_);
}

}  // namespace evokernel
