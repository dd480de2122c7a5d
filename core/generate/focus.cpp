#include "core/generate/focus.h"

#include <cmath>

#include "core/backend/target.h"
#include "core/base/mapped.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostListedParts = 12;

/// A measured profile has the whole kernel's share of each limit, which gives the limit.
double bound_of(const compiler::Work& work, const Problem& problem, const Latency& latency) {
    if (const auto bound = modelled_bound(problem, work.bytes, work.product_flops)) return *bound;
    const auto& profile = latency.profile;
    const double time = latency.by_size.empty() ? latency.microseconds : latency.by_size.back().microseconds;
    const auto at_limit = [&](const char* limit, double own, double whole) {
        const auto share = profile.shares.find(limit);
        return share == profile.shares.end() || whole == 0 ? 0 : time * share->second * own / whole;
    };
    return std::max(at_limit("memory", work.bytes, profile.bytes),
                    at_limit("compute", work.product_flops + work.other_flops, profile.flops));
}

}  // namespace

std::vector<PartStanding> standings_of(ScheduleSpace& space, const Problem& problem,
                                       const Attempt& attempt) try {
    const auto& latency = attempt.verdict.latency;
    if (!attempt.candidate.schedule || !latency) return {};
    const auto& outline = space.outline(*attempt.candidate.schedule);
    const auto& times = latency->profile.parts;
    std::vector<PartStanding> standings;
    for (std::size_t i = 0; i < outline.parts.size(); ++i) {
        const auto timed = std::ranges::find(times, outline.parts[i].name, &PartTime::name);
        const double time = timed != times.end()
                                ? timed->microseconds
                                : latency->microseconds / static_cast<double>(outline.parts.size());
        const auto work = space.compiler().work_of(outline.makeups[i].operators);
        standings.push_back({outline.parts[i], time, std::min(bound_of(work, problem, *latency), time)});
    }
    return standings;
} catch (const compiler::Unsupported&) {
    return {};  // it was written for other hardware
}

double fused_bound(ScheduleSpace& space, const Problem& problem, const Latency& latency) {
    return bound_of(space.compiler().work_of({}), problem, latency);
}

const PartStanding* furthest_from_bound(const std::vector<PartStanding>& standings,
                                        const std::vector<const Attempt*>& history,
                                        const TaskWishes& wishes) {
    const auto claim = [&](const PartStanding& each) {
        const auto misses = std::ranges::count_if(history, [&](const Attempt* attempt) {
            return attempt->dialogue && attempt->dialogue->part == each.part.name &&
                   !attempt->verdict.is_new_best();
        });
        return std::tuple(!wishes.is_frozen(each.part.name), each.part.name == wishes.aim,
                          std::ldexp(each.microseconds - each.bound, -static_cast<int>(misses)));
    };
    return standings.empty() ? nullptr : &*std::ranges::max_element(standings, {}, claim);
}

std::string describe_standings(std::vector<PartStanding> standings) {
    while (standings.size() > kMostListedParts)
        standings.erase(std::ranges::min_element(standings, {}, &PartStanding::microseconds));
    const auto line = [](const PartStanding& each) {
        return fmt::format("- `{}` ({}): {}; its traffic and products alone need {}", each.part.name,
                           join(each.part.operators, ", "), format_duration(each.microseconds),
                           format_duration(each.bound));
    };
    return join(mapped(standings, line), "\n");
}

}  // namespace evokernel
