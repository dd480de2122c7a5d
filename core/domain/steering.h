#pragma once

#include <algorithm>
#include <optional>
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

/// A part that the search must leave as it is.
struct FrozenPart {
    std::string name;
    std::string signature;  ///< stands for its code

    bool operator==(const FrozenPart&) const = default;
};

/// What a person wants of one problem, until they say otherwise.
struct TaskWishes {
    std::optional<int> budget;  ///< in place of the workspace's
    bool is_paused = false;
    bool is_archived = false;
    std::string notes;  ///< for every prompt
    std::vector<FrozenPart> frozen;
    std::string aim;  ///< the only part to change, if any

    bool is_resting() const { return is_paused || is_archived; }
    bool confines() const { return !frozen.empty() || !aim.empty(); }
    bool is_frozen(std::string_view part) const {
        return std::ranges::count(frozen, part, &FrozenPart::name) > 0;
    }

    bool operator==(const TaskWishes&) const = default;
};

struct ItemSteering {
    std::string item;
    SteeringRule rule;
};

}  // namespace evokernel
