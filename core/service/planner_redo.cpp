#include "core/generate/review.h"
#include "core/service/explanation.h"
#include "core/service/planner.h"
#include "core/service/pool_notes.h"
#include "core/service/steered_plan.h"

namespace evokernel {
namespace {

/// The retrieval as it was before the generator saw it, with `item` struck out.
Retrieval struck_out(Retrieval retrieval, const std::string& item) {
    for (auto& entry : retrieval.pool) {
        if (entry.item == item) {
            entry.chosen = false;
            entry.reason = "left out, to see what it is worth";
        } else if (entry.chosen) {
            entry.reason.resize(std::min(entry.reason.size(), entry.reason.rfind("; ")));
        }
    }
    std::ranges::stable_partition(retrieval.pool, &PoolEntry::chosen);
    return retrieval;
}

void withhold_credit(Retrieval& retrieval) {
    for (auto* entries : {&retrieval.pool, &retrieval.start_points}) {
        for (auto& entry : *entries) {
            entry.credited = false;
            entry.q_after = entry.q_before;
        }
    }
}

}  // namespace

Plan Planner::plan_without(const ProblemRecord& record, const Attempt& original,
                           const std::string& item) const {
    auto& generator = original.parent.empty() ? *crew_.drafter : *crew_.refiner;
    const auto left_out = std::ranges::find(original.retrieval.pool, item, &PoolEntry::item);
    if (left_out == original.retrieval.pool.end())
        throw InputError("#{} did not retrieve '{}'", original.number, item);
    if (const auto obstacle = obstacle_to_redo(original, *left_out, generator.name()))
        throw InputError("{}", *obstacle);

    auto retrieval = struck_out(original.retrieval, item);
    Context context{.problem = record.problem,
                    .history = record.under(original.verdict.settings),
                    .start = record.find(original.parent),
                    .seed = retrieval.seed,
                    .check = options_.check};
    std::erase_if(context.history,
                  [&](const Attempt* attempt) { return attempt->number >= original.number; });
    if (context.start != nullptr && !context.start->verdict.feasible())
        throw InputError("#{} started from #{}, which has since been revoked", original.number,
                         context.start->number);
    // Copies, since a pin changes how an item is used, and they must be pinned as they were then.
    std::deque<MemoryItem> items;
    for (const auto& entry : retrieval.pool) {
        if (!entry.chosen) continue;
        const auto* stored = records_.memory().find(entry.item);
        if (stored == nullptr)
            throw InputError("#{} also used \"{}\", which is gone", original.number, entry.title);
        items.push_back(*stored);
        items.back().steering = entry.reason == "pinned" ? Steering::Pinned : Steering::Free;
        context.items.push_back(&items.back());
    }

    auto proposal = generator.generate(context);
    if (!proposal)
        throw InputError("without \"{}\", #{} could not have been made: {}", left_out->title, original.number,
                         proposal.error());
    note_use(retrieval.pool, *proposal);
    withhold_credit(retrieval);
    Plan plan{.attempt = {.parent = original.parent,
                          .author = generator.name(),
                          .candidate = std::move(proposal->candidate),
                          .retrieval = std::move(retrieval)},
              .question = std::move(proposal->question),
              .generator = &generator};
    plan.attempt.interventions.push_back({"without", left_out->title});
    plan.attempt.redoes = original.number;
    for (const auto& [kind, detail] : original.interventions) {
        if (kind == "note") add_note(plan, detail);
    }
    if (plan.question) {
        plan.question->request.label =
            fmt::format("{}-without-{}", call_label(record.problem, original.number),
                        left_out - original.retrieval.pool.begin() + 1);
    }
    return plan;
}

}  // namespace evokernel
