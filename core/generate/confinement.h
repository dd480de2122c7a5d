#pragma once

#include "core/generate/schedule_space.h"

// The parts that a person has frozen, or aimed the search at. These throw compiler::Unsupported.
namespace evokernel {

/// `part` is one of the candidate's.
FrozenPart frozen_as_in(const Candidate& candidate, const Part& part);

/// The first frozen part that `candidate` does not have as it was frozen, or null.
const FrozenPart* broken_by(const Candidate& candidate, const TaskWishes& wishes);

/// The parts of `schedule` that may change. An aim at a part that it does not have is no limit.
std::vector<std::string> open_parts(ScheduleSpace& space, const Schedule& schedule, const TaskWishes& wishes);

/// Fusing or joining an open part with another changes that one too.
bool changes_only_open_parts(ScheduleSpace& space, const Schedule& from, const Schedule& to,
                             const TaskWishes& wishes);

}  // namespace evokernel
