#include "core/generate/confinement.h"

#include "core/base/mapped.h"
#include "core/generate/changes.h"

namespace evokernel {

FrozenPart frozen_as_in(const Candidate& candidate, const Part& part) {
    return {part.name, signature_of(part, candidate.schedule.value())};
}

const FrozenPart* broken_by(const Candidate& candidate, const TaskWishes& wishes) {
    for (const auto& frozen : wishes.frozen) {
        const auto part = std::ranges::find(candidate.parts, frozen.name, &Part::name);
        if (part == candidate.parts.end() || frozen_as_in(candidate, *part) != frozen) return &frozen;
    }
    return nullptr;
}

std::vector<std::string> open_parts(ScheduleSpace& space, const Schedule& schedule,
                                    const TaskWishes& wishes) {
    auto names = mapped(space.outline(schedule).parts, &Part::name);
    if (std::ranges::count(names, wishes.aim) > 0) names = {wishes.aim};
    std::erase_if(names, [&](const std::string& name) { return wishes.is_frozen(name); });
    return names;
}

bool changes_only_open_parts(ScheduleSpace& space, const Schedule& from, const Schedule& to,
                             const TaskWishes& wishes) {
    if (!wishes.confines()) return true;
    const auto open = open_parts(space, from, wishes);
    return std::ranges::all_of(changes_between(space, from, to), [&](const Change& change) {
        return std::ranges::all_of(change.old_parts,
                                   [&](const auto& part) { return std::ranges::count(open, part) > 0; });
    });
}

}  // namespace evokernel
