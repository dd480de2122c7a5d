#pragma once

#include "core/generate/schedule_space.h"

namespace evokernel {

/// The same for two parts that have the same code but for its names. `part` is one of `schedule`'s.
std::string signature_of(const Part& part, const Schedule& schedule);

/// Where two schedules' kernels differ: in each part that has changed, or where parts were fused or split, in
/// all that share an operator. The situations have no bottleneck. Throws compiler::Unsupported.
std::vector<Change> changes_between(ScheduleSpace& space, const Schedule& from, const Schedule& to);

/// Of a problem as a whole. `space` is null if it cannot be lowered.
Situation whole_situation(ScheduleSpace* space, const Problem& problem);

/// What a recipe that `takes_step_out` may add to `schedule`: each takes out the steps of one word.
std::vector<std::string> removals_from(const Schedule& schedule);

}  // namespace evokernel
