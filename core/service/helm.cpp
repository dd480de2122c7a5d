#include "core/service/helm.h"

namespace evokernel {

Guidance Helm::brief(const std::string& problem, Attempt& attempt) {
    auto brief = guidance_[problem];
    attempt.interventions.insert(attempt.interventions.begin(),
                                 changes_.begin() + static_cast<std::ptrdiff_t>(brief.changes),
                                 changes_.end());
    brief.changes = changes_.size();
    return brief;
}

void Helm::fulfil(const std::string& problem, const Guidance& followed) {
    auto& pending = guidance_[problem];
    if (pending.start == followed.start) pending.start.clear();
    if (pending.note == followed.note) pending.note.clear();
    pending.changes = std::max(pending.changes, followed.changes);
}

}  // namespace evokernel
