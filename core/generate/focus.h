#pragma once

#include "core/domain/attempt.h"
#include "core/domain/problem.h"
#include "core/generate/schedule_space.h"

namespace evokernel {

/// A part's time beside the least that its traffic and its products need.
struct PartStanding {
    Part part;
    double microseconds = 0;
    double bound = 0;
};

/// None unless `attempt` is a timed kernel of parts.
std::vector<PartStanding> standings_of(ScheduleSpace& space, const Problem& problem, const Attempt& attempt);

/// The least that the whole task needs, were nothing stored between its parts.
double fused_bound(ScheduleSpace& space, const Problem& problem, const Latency& latency);

/// The part that has most time to lose. Each question about a part that led nowhere halves its claim.
/// A part that is aimed at comes first, and a frozen one last.
const PartStanding* furthest_from_bound(const std::vector<PartStanding>& standings,
                                        const std::vector<const Attempt*>& history,
                                        const TaskWishes& wishes = {});

/// A line for each of the slowest.
std::string describe_standings(std::vector<PartStanding> standings);

}  // namespace evokernel
