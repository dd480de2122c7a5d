#include "core/workspace/branches.h"

namespace evokernel {
namespace {

bool is_strict_best(const Attempt& attempt) {
    return attempt.verdict.is_new_best() && attempt.verdict.settings.check == Check::Strict;
}

}  // namespace

void Branches::point_at(const Problem& problem, const Attempt& attempt) const {
    const auto branches = branches_of(problem);
    if (is_strict_best(attempt)) {
        history_.set_branch(branches + "best", attempt.commit);
        history_.set_head(branches + "best");
    }
    history_.set_branch(branches + std::to_string(attempt.number), attempt.commit);
    if (!is_strict_best(attempt) && attempt.number == 1) history_.set_head(branches + "1");
}

}  // namespace evokernel
