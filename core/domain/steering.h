#pragma once

#include <string>
#include <vector>

#include "core/domain/names.h"

namespace evokernel {

/// The user's say in whether an item is retrieved. A banned item is still listed in a pool; a retired one is
/// not even searched.
enum class Steering { Free, Pinned, Banned, Retired };
constexpr auto enum_names(Steering) { return std::array{"free", "pinned", "banned", "retired"}; }

/// The problems that a pin or a ban is for. An empty field stands for all.
struct Reach {
    std::string task;
    std::string target;

    bool is_everywhere() const { return task.empty() && target.empty(); }
    bool covers(const Reach& other) const {
        return (task.empty() || task == other.task) && (target.empty() || target == other.target);
    }

    /// `words`, followed by " for softmax on cpu" or as much of that as is set.
    std::string after(std::string_view words) const {
        return std::string(words) + (task.empty() ? "" : " for " + task) +
               (target.empty() ? "" : " on " + target);
    }

    bool operator==(const Reach&) const = default;
};

/// It overrules all earlier ones within its reach.
struct SteeringRule {
    Steering state = Steering::Free;
    Reach reach;

    bool operator==(const SteeringRule&) const = default;
};

struct ItemSteering {
    std::string item;
    SteeringRule rule;
};

}  // namespace evokernel
