#include "core/service/steered_plan.h"

#include "core/generate/templates.h"

namespace evokernel {

bool add_note(Plan& plan, const std::string& note) {
    if (!plan.question || note.empty()) return false;
    plan.question->request.user += "\n\n" + fill_template("note", {{"note", note}});
    plan.attempt.interventions.push_back({"note", note});
    return true;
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
        entry.reason = entry.reason.substr(0, entry.reason.rfind("; ")) + "; cut by hand, so no credit";
        entry.credited = false;
    }
    if (std::ranges::count(plan.attempt.interventions, "prompt", &Intervention::kind) == 0)
        plan.attempt.interventions.push_back({"prompt", "edited before it was sent"});
}

}  // namespace evokernel
