#include "core/search/carry_over.h"

#include <cmath>

#include "core/backend/language/language.h"
#include "core/domain/authorship.h"
#include "core/generate/bans.h"
#include "core/generate/schedule_space.h"
#include "core/generate/workload.h"

namespace evokernel {
namespace {

/// A kernel from elsewhere must have been this much faster to be worth an attempt in mid-search.
constexpr double kLeastLead = 1.02;

/// The traces of earlier bests for this work, the most promising first.
std::vector<const MemoryItem*> earlier_bests(const Memory& memory, const ProblemRecord& record,
                                             const Place& place, const Workload& work) {
    const auto& problem = record.problem;
    const auto suits = [&](const MemoryItem& item) {
        return item.reached &&
               (item.reached->work.exact == work.exact ||
                (item.reached->work.form == work.form && item.task == problem.task.name)) &&
               item.steering_for(problem.reach()) != Steering::Banned && record.find(item.origin) == nullptr;
    };
    std::vector<const MemoryItem*> found;
    for (const auto& match : memory.match(place.moment, {problem.target, {ItemKind::Trace}, suits}, {}, ""))
        found.push_back(match.item);
    std::ranges::stable_sort(found, {}, [&](const MemoryItem* item) {
        const auto& other = item->reached->work;
        const double distance =
            std::log1p(static_cast<double>(other.bytes)) - std::log1p(static_cast<double>(work.bytes));
        return std::tuple(other.exact != work.exact, std::abs(distance), other.device != work.device,
                          item->reached->microseconds);
    });
    return found;
}

bool is_by_compiler(const MemoryItem* trace) {
    return trace->reached->schedule && trace->reached->schedule->bodies.empty();
}

/// A body is written for its sizes, so at others the compiler writes that part again. So it does if the body
/// has been banned or revoked.
std::optional<Candidate> candidate_from(const MemoryItem& trace, const Problem& problem,
                                        const Memory& memory) try {
    if (!trace.reached->schedule) {
        if (trace.code.empty()) return std::nullopt;
        return Candidate{Source::from_text(trace.code)};
    }
    const auto [steps, bodies] =
        allowed(*trace.reached->schedule, bans_for(problem.reach(), memory), problem.target);
    ScheduleSpace space(compiler_for(problem));
    Schedule schedule;
    try {
        schedule = space.with({steps, bodies}, "");
    } catch (const compiler::Unsupported&) {
        // Its tensors may only have other names.
        schedule = space.with({steps}, "");
        for (const auto& body : bodies) schedule = space.with(schedule, body);
    }
    return schedule.empty() ? std::nullopt : std::optional(space.compiler().candidate_for(schedule));
} catch (const compiler::Unsupported&) {
    return std::nullopt;
}

const Attempt* attempt_with(const MemoryItem& trace, const std::vector<const Attempt*>& history) {
    const auto found = std::ranges::find_if(history, [&](const Attempt* attempt) {
        return is_carried_over(*attempt) && attempt->retrieval.pool.front().item == trace.id;
    });
    return found == history.end() ? nullptr : *found;
}

bool could_win(const Reached& reached, const Workload& work, const Attempt* best) {
    return reached.work.exact == work.exact &&
           (best == nullptr || reached.work.device != work.device ||
            reached.microseconds * kLeastLead < best->verdict.latency->microseconds);
}

Plan plan_for(const MemoryItem& trace, Candidate candidate, const Workload& work) {
    candidate.summary = fmt::format("Carried over from {}{}", trace.title.substr(0, trace.title.rfind(':')),
                                    trace.author.empty() ? "" : ", by " + trace.author);
    const auto earlier = trace.reached->schedule.value_or(Schedule());
    for (const auto& body : earlier.bodies) {
        candidate.summary += std::ranges::count(candidate.schedule->bodies, body.key, &Body::key) == 0
                                 ? fmt::format("; without the body of {}", body.part)
                                 : fmt::format("; {} by {}", body.part, body.author);
    }
    const PoolEntry entry{
        .item = trace.id,
        .kind = trace.kind,
        .title = trace.title,
        .chosen = true,
        .admission = Admission::CarriedOver,
        .detail = fmt::format("the best known kernel for this work{}, which reached {}",
                              trace.reached->work.exact == work.exact ? "" : " at other sizes or types",
                              trace.reached->in_words()),
        .use = Use::Applied,
        .effect = "gave the kernel"};
    return {{.author = {std::string(kFromMemory)},
             .candidate = std::move(candidate),
             .retrieval = {.pool = {entry}}}};
}

}  // namespace

std::optional<Plan> carried_over(const Records& records, const SearchOptions& options, const Place& place) {
    if (!options.method.works_by_parts() || !options.method.traces) return std::nullopt;
    const auto& memory = records.memory();
    const auto& record = records.problem(place.problem);
    const auto history = record.under(options.check);
    const auto work = workload_of(record.problem);
    const auto traces = earlier_bests(memory, record, place, work);

    // If someone's own code fails here, the compiler's best is the next to try.
    auto next = traces.begin();
    if (next != traces.end() && !is_by_compiler(*next)) {
        const auto* tried = attempt_with(**next, history);
        if (tried != nullptr && !tried->verdict.feasible())
            next = std::ranges::find_if(traces, is_by_compiler);
    }
    if (next == traces.end() || attempt_with(**next, history) != nullptr) return std::nullopt;
    const auto& trace = *memory.find((*next)->id);
    const bool has_searched = std::ranges::any_of(history, [](const Attempt* attempt) {
        return !attempt->by_hand() && attempt->author.name != kFromMemory;
    });
    if (has_searched && !could_win(*trace.reached, work, record.best(options.check))) return std::nullopt;

    auto candidate = candidate_from(trace, record.problem, memory);
    if (!candidate || std::ranges::any_of(history, [&](const Attempt* attempt) {
            return attempt->candidate.source == candidate->source;
        }))
        return std::nullopt;
    return plan_for(trace, *std::move(candidate), work);
}

}  // namespace evokernel
