#include "core/domain/memory_item.h"

namespace evokernel {

Steering MemoryItem::steering_for(const Reach& problems) const {
    auto state = steering;
    for (const auto& rule : exceptions) state = rule.reach.covers(problems) ? rule.state : state;
    return state;
}

void MemoryItem::steer(const SteeringRule& rule) {
    std::erase_if(exceptions, [&](const SteeringRule& older) { return rule.reach.covers(older.reach); });
    if (rule.reach.is_everywhere())
        steering = rule.state;
    else if (rule.state != steering || !exceptions.empty())
        exceptions.push_back(rule);
}

std::string MemoryItem::describe_steering() const {
    std::vector<std::string> rules;
    if (steering != Steering::Free) rules.emplace_back(name_of(steering));
    for (const auto& [state, reach] : exceptions) rules.push_back(reach.after(name_of(state)));
    return join(rules, ", then ");
}

std::string Recipe::in_one_line() const {
    return tunes_constants  ? "tunes marked constants"
           : takes_step_out ? "takes a step out"
           : body           ? "gives a part its body"
                            : replace_all(std::string(trim(steps)), "\n", "; ");
}

std::string ValueUpdate::identity() const {
    auto text = fmt::format("{} {} {}", item, name_of(stage), target);
    return evidence ? fmt::format("{} {} {}", text, evidence->situation.work, reward) : text;
}

std::string Reached::in_words() const {
    return fmt::format("{} {} on {}, at {}", format_duration(microseconds),
                       is_modelled ? "modelled" : "measured", work.device, work.sizes);
}

}  // namespace evokernel
