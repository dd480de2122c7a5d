#include "core/service/account.h"

#include "core/domain/authorship.h"
#include "core/domain/latencies.h"
#include "core/service/explanation.h"
#include "core/service/standing.h"

namespace evokernel {
namespace {

std::vector<const PoolEntry*> used_items(const Attempt& attempt) {
    std::vector<const PoolEntry*> used;
    for (const auto& entry : attempt.retrieval.pool) {
        if (entry.was_used() && !entry.is_api()) used.push_back(&entry);
    }
    return used;
}

/// What follows "was picked". `is_future` gives the present tense.
std::string ground_for(const Attempt& attempt, const PoolEntry& entry, bool is_future = false) {
    const auto* was = is_future ? "is" : "was";
    if (entry.admission == Admission::Pinned) return fmt::format("because it {} pinned", was);
    if (entry.admission == Admission::Explored) return "by chance, to explore";
    if (entry.admission == Admission::LookedUp) return "by look-up: " + entry.detail;
    if (entry.admission == Admission::CarriedOver) return "as " + entry.detail;
    switch (entry.merit) {
        case Merit::Hand: return "by hand";
        case Merit::Latency: return "as the fastest kernel that could be refined";
        case Merit::Similarity: return "for its likeness to the task";
        case Merit::Value: return "for its value, which " + describe_rank(attempt, entry);
        case Merit::Promise: break;
    }
    if (entry.is_start_point()) return "as the kernel with most to gain";
    if (!entry.detail.empty()) return entry.detail;
    return weighed_in(attempt) == 1 ? "as the only recipe that gives a new kernel"
                                    : fmt::format("as the most promising of {} recipes", weighed_in(attempt));
}

std::string against_best(const Verdict& verdict) {
    if (!verdict.comparison) return "";
    switch (verdict.comparison->standing) {
        case Standing::Faster: return ", a new best";
        case Standing::Tie: return ", a tie with the best";
        case Standing::Slower:
            return fmt::format(", {} the best kernel's time", as_factor(1 / verdict.comparison->speedup));
        default: return "";
    }
}

/// Measured times from different moments give no ratio.
std::string outcome_of(const Attempt& attempt, const Attempt* parent) {
    const auto& verdict = attempt.verdict;
    if (verdict.awaits_timing()) return "the kernel is right, but was not timed";
    if (!verdict.feasible())
        return verdict.outcome() == Outcome::Undecided ? "the kernel got no verdict"
                                                       : "the kernel " + describe_result(verdict);
    const auto& before = parent == nullptr ? std::nullopt : parent->verdict.latency;
    const auto gain = before && verdict.latency ? speedup_of(*verdict.latency, *before) : std::nullopt;
    if (verdict.comparison && verdict.latency->kind == LatencyKind::Measured &&
        verdict.comparison->standing != Standing::Undecided)
        return fmt::format("the kernel, timed beside the best so far, ran at {} its speed{}",
                           as_factor(verdict.comparison->speedup),
                           verdict.is_new_best()                           ? ", a new best"
                           : verdict.comparison->standing == Standing::Tie ? ", a tie"
                                                                           : "");
    if (!gain || before->kind == LatencyKind::Measured)
        return fmt::format("the kernel passed at {}{}", describe_result(verdict), against_best(verdict));
    const bool has_ratio = std::abs(*gain - 1) >= 0.005;
    return fmt::format("the kernel went from {} (#{}) to {}{}{}", format_duration(before->microseconds),
                       parent->number, describe_result(verdict),
                       !has_ratio  ? ""
                       : *gain > 1 ? fmt::format(", {} as fast", as_factor(*gain))
                                   : fmt::format(", {} as slow", as_factor(1 / *gain)),
                       verdict.comparison && verdict.comparison->standing == Standing::Slower &&
                               std::abs(verdict.comparison->speedup / *gain - 1) < 1e-9 && has_ratio
                           ? ""
                           : against_best(verdict));
}

std::string deed_of(const PoolEntry& entry) {
    return entry.use == Use::Applied   ? "it " + entry.effect
           : entry.use == Use::Ignored ? "the model was shown it and did not use it"
                                       : "the model was shown it";
}

std::string with_others(std::size_t others) {
    return others == 0 ? "" : fmt::format(" with {} more item{}", others, others == 1 ? "" : "s");
}

}  // namespace

std::string headline_of(const Attempt& attempt, const Attempt* parent) {
    if (const auto used = used_items(attempt); !used.empty())
        return headline_of(attempt, *used.front(), parent);
    const auto& borrowed = attempt.retrieval.borrowed;
    const auto cause = attempt.by_hand()      ? "This is a hand edit, so nothing was retrieved"
                       : attempt.retimes != 0 ? fmt::format("This times #{} again", attempt.retimes)
                       : !borrowed.empty()
                           ? fmt::format("It used no item, but took {}", join(borrowed, " and "))
                           : "It used no item";
    return fmt::format("{}; {}.", cause, outcome_of(attempt, parent));
}

std::string headline_of(const Attempt& attempt, const PoolEntry& entry, const Attempt* parent) {
    const auto name =
        entry.is_start_point() ? "The start point " + entry.title + "," : '"' + entry.title + '"';
    if (!entry.chosen) return fmt::format("{} was not picked ({}).", name, describe_reason(attempt, entry));
    const auto picked = fmt::format("{} was picked {}", name, ground_for(attempt, entry));
    if (entry.is_start_point() || entry.is_api()) return picked + ".";
    if (!entry.was_used()) return fmt::format("{}, but was {}.", picked, describe_use(entry));
    const auto others = used_items(attempt).size() - 1;
    return fmt::format("{}; {}, and{} {}.", picked, deed_of(entry), with_others(others),
                       outcome_of(attempt, parent));
}

std::string forecast_of(const Attempt& planned) {
    const auto& starts = planned.retrieval.start_points;
    if (is_carried_over(planned))
        return fmt::format("It would verify \"{}\" here.", planned.retrieval.pool.front().title);
    const auto start = starts.empty() ? "write a draft"
                                      : fmt::format("refine {}, picked {}", starts.front().title,
                                                    ground_for(planned, starts.front(), true));
    const auto& borrowed = planned.retrieval.borrowed;
    return fmt::format("{} would {}{}.",
                       planned.author.name == kBuiltInGenerator ? "The compiler" : planned.author.name, start,
                       borrowed.empty() ? "" : ", and take " + join(borrowed, " and "));
}

std::string forecast_for(const Attempt& planned, const PoolEntry& entry) {
    if (!entry.chosen) return fmt::format("It would not be picked ({}).", describe_reason(planned, entry));
    auto text = "It would be picked " + ground_for(planned, entry, true);
    if (!entry.was_used()) return fmt::format("{}, but {}.", text, describe_use(entry));
    if (!entry.promise) return text + ".";
    if (entry.uncertainty == 0)
        return fmt::format("{}, and is known to make {}, {} as fast.", text, entry.context,
                           as_factor(expected_speedup(entry, 0)));
    return fmt::format("{}, and is likely to make {}, {} to {} as fast.", text, entry.context,
                       as_factor(expected_speedup(entry, -1)), as_factor(expected_speedup(entry, 1)));
}

std::vector<FunnelStage> funnel_of(const Attempt& attempt) {
    using enum Admission;
    const auto& retrieval = attempt.retrieval;
    std::vector<FunnelStage> funnel;
    if (retrieval.searched > 0)
        funnel = {{"in memory", retrieval.in_memory}, {"searched", retrieval.searched}};
    std::size_t candidates = 0;
    std::size_t picked = 0;
    for (const auto& entry : retrieval.pool) {
        if (entry.is_api()) continue;
        candidates += entry.chosen || entry.admission == PassedOver || entry.admission == LeftOut ? 1 : 0;
        picked += entry.chosen ? 1 : 0;
    }
    funnel.insert(funnel.end(),
                  {{"candidates", candidates}, {"picked", picked}, {"used", used_items(attempt).size()}});
    return funnel;
}

}  // namespace evokernel
