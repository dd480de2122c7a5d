#include "core/search/start_points.h"

#include "core/domain/authorship.h"
#include "core/domain/latencies.h"
#include "core/domain/verdict_text.h"
#include "core/search/prospect.h"

namespace evokernel {
namespace {

constexpr double kFirstDeviation = 0.4;  // of the log speed-up that a kernel's first refinement gives
constexpr double kStallToHalve = 8;
constexpr double kUnknownGap = 1;
constexpr double kClearWin = 1.2;

/// Each refinement that led nowhere makes a large gain less likely, though the compiler's say nothing of what
/// a model can do. A kernel as fast as the best is no fresh start.
double deviation_from(const Attempt& start, double gap, const ProblemRecord& record,
                      const CheckSettings& check) {
    double stalled = 0;
    double tries = 0;
    for (const auto* attempt : record.under(check)) {
        if (attempt->verdict.is_new_best()) stalled = 0;
        if (attempt->retimes != 0 || only_changes_steps(*attempt)) continue;
        stalled += attempt->verdict.is_new_best() ? 0 : 1;
        if (attempt->parent == start.commit) tries += attempt->verdict.feasible() ? 1 : 0.5;
    }
    if (gap == 0 && &start != record.best(check)) tries = std::max(tries, stalled);
    return kFirstDeviation / (1 + tries) / (1 + stalled / kStallToHalve);
}

/// Whether a model could do nothing from it that it cannot do from the best: it led to a clear win, or is one
/// of the compiler's slower tries.
bool is_outgrown(const Attempt& start, const Attempt& best, const ProblemRecord& record) {
    for (const auto* each = record.find(best.parent); each != nullptr; each = record.find(each->parent)) {
        if (each == &start)
            return start.verdict.latency.value().microseconds >
                   kClearWin * best.verdict.latency.value().microseconds;
    }
    return &start != &best && only_changes_steps(start);
}

}  // namespace

Merit merit_of_starts(const Method& method, bool applies_recipes) {
    return method.strategy == Strategy::Paper            ? Merit::Value
           : method.works_by_parts() && !applies_recipes ? Merit::Promise
                                                         : Merit::Latency;
}

std::vector<PoolEntry> start_points(const ProblemRecord& record, const Values& values,
                                    const KnownTimes& times, const SearchOptions& options, Merit merit,
                                    const Attempt* wanted) {
    auto feasible = record.feasible(options.check);
    const auto* best = record.best(options.check);
    std::erase_if(feasible, [&](const Attempt* attempt) {
        return attempt != best && attempt != wanted &&
               (attempt->verdict.awaits_timing() ||
                (merit == Merit::Promise && is_outgrown(*attempt, *best, record)));
    });
    sort_by_latency(feasible, *best);
    std::vector<PoolEntry> entries;
    for (const auto* attempt : feasible) {
        auto& entry = entries.emplace_back(
            PoolEntry{.item = attempt->start_point_id(),
                      .title = fmt::format("#{}, {}", attempt->number, describe_result(attempt->verdict)),
                      .merit = merit});
        if (merit == Merit::Value) {
            const auto value = values.now().by_paper(entry.item, Stage::Refining, attempt->target);
            entry.q_before = entry.q_after = value.q;
            entry.visits = value.visits;
            continue;
        }
        const auto time = times.best() ? times.of(*attempt) : std::nullopt;
        const double gap = attempt == best ? 0
                           : time          ? std::max(std::log(*time / *times.best()), 0.0)
                                           : kUnknownGap;
        entry.q_before = entry.q_after = gap == 0 ? 0 : -gap;
        entry.visits =
            static_cast<int>(std::ranges::count(record.attempts, attempt->commit, &Attempt::parent));
        if (merit != Merit::Promise) continue;
        entry.uncertainty = deviation_from(*attempt, gap, record, options.check);
        entry.promise = Prospect{0, *entry.uncertainty}.excess_over(gap);
    }
    std::ranges::stable_sort(entries, std::greater{},
                             [](const PoolEntry& entry) { return entry.promise.value_or(entry.q_before); });
    std::ranges::stable_partition(entries, [&](const PoolEntry& entry) {
        return merit == Merit::Latency && entry.item == best->start_point_id();
    });
    return entries;
}

}  // namespace evokernel
