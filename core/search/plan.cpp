#include "core/search/plan.h"

#include "core/generate/templates.h"

namespace evokernel {

bool add_note(Plan& plan, const std::string& note) {
    if (!plan.question || note.empty()) return false;
    plan.question->request.user += "\n\n" + fill_template("note", {{"note", note}});
    plan.attempt.interventions.push_back({Intervention::Kind::Note, note});
    return true;
}

tl::expected<Plan, std::string> plan_of(const std::shared_ptr<Generator>& generator, const Context& context,
                                        Retrieval retrieval) {
    auto proposal = generator->generate(context);
    if (!proposal) return tl::unexpected<std::string>(proposal.error());
    const bool asks = proposal->question.has_value();
    for (auto& entry : retrieval.pool) {
        const bool is_used = proposal->used.contains(entry.item);
        // The other items gave a pin something to do.
        if (is_used && entry.admission == Admission::PinnedButRefused) {
            entry.chosen = true;
            entry.admission = Admission::Pinned;
            entry.detail.clear();
        }
        if (!entry.chosen) continue;
        entry.use = is_used ? (asks ? Use::Shown : Use::Applied) : (asks ? Use::CutForLength : Use::Unused);
        entry.effect = asks ? "" : (is_used ? proposal->used : proposal->unused)[entry.item];
        entry.changes = std::move(proposal->changes[entry.item]);
        if (context.steps.contains(entry.item)) entry.steps = context.steps.at(entry.item);
        // API templates are not chosen by value, so they earn no credit.
        entry.credited = is_used && !entry.is_api();
        entry.chosen = is_used || !entry.is_api();
    }
    retrieval.base = std::move(proposal->base);
    if (!asks) std::ranges::stable_partition(retrieval.pool, &PoolEntry::chosen);
    return Plan{.attempt = {.parent = context.start == nullptr ? "" : context.start->commit,
                            .author = {generator->name()},
                            .candidate = std::move(proposal->candidate),
                            .retrieval = std::move(retrieval)},
                .question = std::move(proposal->question),
                .generator = generator};
}

}  // namespace evokernel
