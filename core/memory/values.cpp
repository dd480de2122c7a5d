#include "core/memory/values.h"

#include <cmath>
#include <utility>

namespace evokernel {
namespace {

std::string key_of(const std::string& item, Stage stage, const std::string& target) {
    return item + (stage == Stage::Drafting ? "\n1" : "\n2") + target;
}

}  // namespace

Value Values::Past::by_paper(const std::string& item, Stage stage, const std::string& target) const {
    if (values == nullptr) return {};
    const auto latest = values->latest_.find(key_of(item, stage, target));
    auto step = latest == values->latest_.end() ? kNoStep : latest->second.step;
    while (step != kNoStep && values->steps_[step].position >= updates) step = values->steps_[step].previous;
    if (step != kNoStep) return values->steps_[step].value;
    // What was learned on the emulator is the device's first guess.
    return {.q = target.ends_with(kEmulatedSuffix)
                     ? 0
                     : by_paper(item, stage, std::string(target).append(kEmulatedSuffix)).q};
}

const ContextValues& Values::Past::in_context(const std::string& target) const {
    auto& [log, before_log, replays] = values->targets_[device_of(target)];
    if (!before_log) {
        ContextValues learned;
        for (const auto& update : values->earlier_ ? values->earlier_(target) : std::vector<ValueUpdate>())
            learned.learn(update);
        learned.forget_visits();
        before_log = std::move(learned);
    }
    const auto wanted = static_cast<std::size_t>(
        std::ranges::lower_bound(log, updates, {}, [](const auto& line) { return line.first; }) -
        log.begin());
    auto& replay = *std::ranges::max_element(replays, {}, [&](const Target::Replay& each) {
        return std::pair(each.learned <= wanted, each.learned);
    });
    if (!replay.values || replay.learned > wanted) replay = {ContextValues(&*before_log)};
    for (; replay.learned < wanted; ++replay.learned) replay.values->learn(log[replay.learned].second);
    return *replay.values;
}

Value Values::of(const std::string& item, Stage stage, const std::string& target) const {
    const auto latest = latest_.find(key_of(item, stage, target));
    if (latest != latest_.end() && latest->second.is_by_paper) return now().by_paper(item, stage, target);
    const auto overall = now().in_context(target).overall(item, stage);
    return overall.visits > 0 || overall.q != 0 ? overall : now().by_paper(item, stage, target);
}

Value Values::after(const ValueUpdate& update) const {
    const auto value = now().by_paper(update.item, update.stage, update.target);
    return {value.q + update.rate * (update.reward - value.q), value.visits + (update.is_visit ? 1 : 0)};
}

void Values::apply(const ValueUpdate& update) {
    auto& latest = latest_[key_of(update.item, update.stage, update.target)];
    latest.is_by_paper = !update.evidence;
    if (update.evidence) {
        targets_[device_of(update.target)].log.emplace_back(count_, update);
    } else {
        steps_.push_back({after(update), count_, latest.step});
        latest.step = steps_.size() - 1;
    }
    ++count_;
}

Reward RewardScale::normalise(double raw, const Method& method) const {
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
