#include "core/service/redo.h"

#include "core/generate/bans.h"
#include "core/generate/review.h"
#include "core/service/explanation.h"
#include "core/service/steering.h"

namespace evokernel {

Plan plan_without(const Records& records, const Search& search, Place place, const Attempt& original,
                  const std::string& item) {
    const auto& record = records.problem(original.problem);
    const auto& roles = search.roles();
    const bool was_tuned = roles.tunes_first() && original.author.name == roles.drafter->name();
    const auto& generator = roles.writer(!was_tuned && (!original.parent.empty() || roles.tunes_first()));
    auto retrieval = original.retrieval;
    const auto left_out = std::ranges::find(retrieval.pool, item, &PoolEntry::item);
    if (left_out == retrieval.pool.end())
        throw InputError("#{} did not retrieve '{}'", original.number, item);
    if (const auto obstacle = obstacle_to_redo(original, *left_out, generator->name()))
        throw InputError("{}", *obstacle);
    const auto title = left_out->title;
    const bool was_weighed = std::ranges::count(retrieval.pool, Merit::Promise, &PoolEntry::merit) > 0;
    const auto position = left_out - retrieval.pool.begin() + 1;
    left_out->chosen = false;
    left_out->admission = Admission::LeftOut;
    left_out->use = Use::NotOffered;
    left_out->changes.clear();
    std::ranges::stable_partition(retrieval.pool, &PoolEntry::chosen);

    Context context{.problem = record.problem,
                    .history = record.under(original.verdict.settings),
                    .start = record.find(original.parent),
                    .seed = retrieval.seed,
                    .check = search.options().check,
                    .most_tokens = place.prompt_tokens[generator->name()],
                    .method = search.options().method,
                    .is_redo = true,
                    .is_exact = was_weighed,
                    .base = retrieval.base};
    std::erase_if(context.history,
                  [&](const Attempt* attempt) { return attempt->number >= original.number; });
    if (context.start != nullptr && !context.start->verdict.feasible())
        throw InputError("#{} started from #{}, which has since been revoked", original.number,
                         context.start->number);
    // What was chosen but not used would take the free place, and change a second thing.
    std::vector<const MemoryItem*> banned;
    for (const auto& entry : retrieval.pool) {
        const auto* stored = records.memory().find(entry.item);
        if (entry.admission == Admission::Banned && stored != nullptr) banned.push_back(stored);
        if (!entry.was_used()) continue;
        if (stored == nullptr)
            throw InputError("#{} also used \"{}\", which is gone", original.number, entry.title);
        context.items.push_back(stored);
        if (!entry.steps.empty()) context.steps[entry.item] = entry.steps;
        if (entry.admission == Admission::Pinned) context.pins.push_back(stored);
    }
    context.bans = bans_of(banned, records.memory());

    auto plan = plan_of(generator, context, std::move(retrieval));
    if (!plan)
        throw InputError("without \"{}\", #{} could not have been made: {}", title, original.number,
                         plan.error());
    auto& attempt = plan->attempt;
    for (auto* entries : {&attempt.retrieval.pool, &attempt.retrieval.start_points}) {
        for (auto& entry : *entries) {
            entry.credited = false;
            entry.q_after = entry.q_before;
        }
    }
    attempt.interventions.push_back({Intervention::Kind::Without, title});
    attempt.redoes = original.number;
    if (const auto* note = original.intervention(Intervention::Kind::Note)) add_note(*plan, note->detail);
    if (plan->question)
        plan->question->request.label =
            fmt::format("{}-without-{}", call_label(record.problem, original.number), position);
    return *std::move(plan);
}

}  // namespace evokernel
