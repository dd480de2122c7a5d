#include "core/backend/cuda/emit/teams.h"

#include <algorithm>

#include "core/backend/cuda/emit/elements.h"

namespace evokernel::compiler::cuda {
namespace {

constexpr std::int64_t kLargestBlock = 1024;
constexpr std::int64_t kLongestSerialRow = 4096;
constexpr std::int64_t kShortestSharedRow = 16;
constexpr std::int64_t kFewestTermsAcross = 8;

// Memory is fetched in sectors of this many floats.
constexpr std::int64_t kSector = 8;

Size longest_row(const Nest& nest) {
    Size longest = 1;
    for (const auto& step : nest.steps) longest = std::max(longest, nest.own_iterations(step));
    return longest;
}

/// How many elements are fetched for each that is used, when neighbouring threads lie along `axis`.
std::int64_t fetched(const Step& step, const Access& access, std::size_t axis) {
    if (access.looks_up_along(axis)) return kSector;
    const auto stride = access.strides[axis].magnitude().largest();
    return stride == 0 ? 0 : std::clamp(stride, divide_up(kSector, step.extents[axis].largest()), kSector);
}

bool coalesces_along(const Nest& nest) {
    if (nest.steps.front().kind == StepKind::Scatter || longest_row(nest) < kShortestSharedRow) return false;
    if (element_count(nest.rows) < kSector) return true;
    std::int64_t saving = 0;
    for (const auto& step : nest.steps) {
        if (!nest.has_own_axes(step)) continue;
        for (const auto& access : step.accesses()) {
            if (access.counts() || nest.is_row_value(access.buffer)) continue;
            saving += nest.own_iterations(step).largest() * (fetched(step, access, nest.rows.size() - 1) -
                                                             fetched(step, access, step.extents.size() - 1));
        }
    }
    return saving > 0;
}

/// The lanes that suit every step.
std::int64_t common_width(const Plan& plan, const Nest& nest, bool along) {
    std::int64_t widest = 1;
    std::int64_t allowed = kSector;
    for (const auto& step : nest.steps) {
        if (along && !nest.has_own_axes(step)) continue;
        const auto axis = (along ? step.extents.size() : nest.rows.size()) - 1;
        auto accesses = step.accesses();
        std::erase_if(accesses, [&](const Access& access) {
            return nest.is_row_value(access.buffer) && !plan.escapes(nest, access.buffer);
        });
        const auto width = aligned_width(plan, accesses, axis, step.extents[axis]);
        widest = std::max(widest, width.value_or(1));
        allowed = std::min(allowed, width.value_or(allowed));
        while (step.extents[axis] % allowed != 0) allowed /= 2;
    }
    return std::min(widest, allowed);
}

std::int64_t team_along(const Unit& unit, const Nest& nest, const Teams& teams) {
    const auto length = longest_row(nest).largest();
    const auto vectors = length / teams.width;
    const bool has_few_rows = element_count(nest.rows) < 2 * unit.hardware.cores;
    const auto each = unit.knobs.unroll != 0 ? unit.knobs.unroll : 4;
    auto size = std::clamp<std::int64_t>(power_of_two_above(divide_up(vectors, each)),
                                         std::min(power_of_two_above(vectors), kSector / 2),
                                         has_few_rows ? kLargestBlock : teams.threads);
    if (unit.knobs.keep_rows != 0 && nest.steps.size() > 1 && length <= kLargestBlock * kMostKept)
        size = std::max(size, power_of_two_above(divide_up(length, kMostKept)));
    return size;
}

std::int64_t team_across(const Unit& unit, const Nest& nest, const Teams& teams) {
    if (nest.steps.front().kind != StepKind::Plain) return 1;
    const auto to_fill =
        unit.hardware.cores * kLargestBlock * teams.width / element_count(nest.rows).largest();
    const auto most = std::min(to_fill, longest_row(nest).largest() / kFewestTermsAcross);
    return std::clamp<std::int64_t>(power_of_two_above(most + 1) / 2, 1, kLargestBlock / kWarp);
}

}  // namespace

bool Teams::drifts(const Step& step) const {
    // A team's scan carries its sum over by itself.
    return (size == 1 || step.reduces()) && compiler::drifts(step, step.terms().largest() / size);
}

Teams choose_teams(const Unit& unit, const Nest& nest) {
    const auto rows = element_count(nest.rows);
    Teams teams{.along = coalesces_along(nest), .threads = block_threads(unit.knobs)};
    // Across a few long rows, lanes would take work from threads that are already too few.
    const bool has_spare_rows = longest_row(nest) == 1 || rows >= unit.hardware.cores * kWarp * 4;
    const auto kind = nest.steps.front().kind;
    if (unit.knobs.vectorize != 0 && kind != StepKind::Scatter && (teams.along || has_spare_rows))
        teams.width = common_width(unit.plan, nest, teams.along);

    // Even the plain lowering shares a few long rows, or it would seem never to end.
    const bool must_share =
        longest_row(nest) > kLongestSerialRow && rows < unit.hardware.cores * kLargestBlock;
    if (unit.knobs.parallel != 0 || must_share)
        teams.size = teams.along ? team_along(unit, nest, teams) : team_across(unit, nest, teams);
    teams.threads = std::max(teams.threads, teams.along ? teams.size : teams.size * kWarp);

    // A sum in float64, and a lone thread's scan along its row, take one term at a time.
    const auto drifts = [&](const Step& step) { return teams.drifts(step); };
    if (teams.along ? kind == StepKind::Scan && teams.size == 1 : std::ranges::any_of(nest.steps, drifts))
        teams.width = 1;
    return teams;
}

}  // namespace evokernel::compiler::cuda
