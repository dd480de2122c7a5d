#include "core/domain/authorship.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"

namespace evokernel {
namespace {

/// Tuning a kernel's constants, or timing it again, does not make one its author.
const Attempt& first_written_in(const Attempt& attempt, const std::vector<Attempt>& attempts) {
    const auto* own = &attempt;
    for (const auto& earlier : std::views::reverse(attempts)) {
        const bool was_tuned = own->author.name == kBuiltInGenerator && earlier.commit == own->parent;
        if (own->retimes != 0 ? earlier.number == own->retimes : was_tuned) own = &earlier;
    }
    return *own;
}

}  // namespace

std::vector<PartShare> parts_of(const Attempt& attempt, const Problem& problem,
                                const std::vector<Attempt>& attempts) {
    const auto& [source, summary, schedule, parts] = attempt.candidate;
    if (source.empty()) return {};
    if (parts.empty()) {
        Part whole{.name = "kernel",
                   .operators = problem.graph ? problem.graph->operators() : std::vector<std::string>(),
                   .author = schedule ? std::string(kBuiltInGenerator)
                                      : first_written_in(attempt, attempts).author.name};
        for (const auto step : split(schedule ? std::string_view(schedule->text) : "", '\n')) {
            if (!step.empty()) whole.steps.emplace_back(step);
        }
        return {{whole, 1.0}};
    }
    const auto& latency = attempt.verdict.latency;
    const auto times = latency ? latency->profile.parts : std::vector<PartTime>();
    double whole = 0;
    for (const auto& time : times) whole += time.microseconds;
    std::vector<PartShare> shares;
    for (const auto& part : parts) {
        auto& each = shares.emplace_back(PartShare{part});
        if (each.author.empty()) each.author = kBuiltInGenerator;
        const auto time = std::ranges::find(times, part.name, &PartTime::name);
        if (time != times.end() && whole > 0) each.share = time->microseconds / whole;
        if (parts.size() == 1) each.share = 1;
    }
    return shares;
}

}  // namespace evokernel
