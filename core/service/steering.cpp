#include "core/service/steering.h"

namespace evokernel {

Guidance PendingSteering::apply(const ProblemRecord& record, Plan& plan) {
    auto followed = guidance[record.problem.id];
    auto& noted = plan.attempt.interventions;
    noted.insert(noted.begin(), changes.begin() + static_cast<std::ptrdiff_t>(followed.changes),
                 changes.end());
    followed.changes = changes.size();
    const auto& starts = plan.attempt.retrieval.start_points;
    if (const auto* wanted = record.find(followed.start); wanted != nullptr && !starts.empty()) {
        const auto refused = std::ranges::find(starts, Admission::Refused, &PoolEntry::admission);
        noted.push_back({Intervention::Kind::StartPoint,
                         fmt::format("#{}{}", wanted->number,
                                     refused == starts.end() ? "" : ", but " + refused->detail)});
    }
    if (!add_note(plan, followed.note)) followed.note.clear();
    return followed;
}

void PendingSteering::fulfil(const std::string& problem, const Guidance& followed) {
    auto& pending = guidance[problem];
    if (pending.start == followed.start) pending.start.clear();
    if (pending.note == followed.note) pending.note.clear();
    pending.changes = std::max(pending.changes, followed.changes);
}

void replace_prompt(Plan& plan, const std::string& text) {
    auto& request = plan.question.value().request;
    const auto before = request.text();
    if (text == before) return;
    if (trim(text).empty()) throw InputError("the prompt is empty");
    const auto system = request.system + "\n\n";
    if (!text.starts_with(system)) request.system.clear();
    request.user = text.substr(request.system.empty() ? 0 : system.size());

    for (auto& entry : plan.attempt.retrieval.pool) {
        if (!entry.chosen || !contains(before, entry.title) || contains(text, entry.title)) continue;
        entry.use = Use::CutByHand;
        entry.credited = false;
    }
    if (plan.attempt.intervention(Intervention::Kind::Prompt) == nullptr)
        plan.attempt.interventions.push_back({Intervention::Kind::Prompt, "edited before it was sent"});
}

}  // namespace evokernel
