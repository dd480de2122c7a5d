#include "core/service/trying.h"

#include "core/domain/authorship.h"
#include "core/generate/review.h"
#include "core/search/turn.h"

namespace evokernel {

TriedAttempt try_submission(const Judges& judges, const ProblemRecord& record, const Submission& submission,
                            const Attempt* parent, const Author& author) {
    const auto& problem = record.problem;
    auto received = receive(problem, submission, {parent, record.under(judges.check)}, author.name);
    const auto* best = record.best(judges.check);
    auto [verdict, output] = judges.verifiers.try_out(problem, received.candidate.source, judges.check,
                                                      rival_in(record, judges.check));
    verdict.warnings.insert(verdict.warnings.end(), received.notes.begin(), received.notes.end());
    Attempt attempt{.parent = parent == nullptr ? "" : parent->commit,
                    .problem = problem.id,
                    .task = problem.task.name,
                    .target = problem.target,
                    .stage = best == nullptr ? Stage::Drafting : Stage::Refining,
                    .author = author,
                    .candidate = std::move(received.candidate),
                    .verdict = std::move(verdict)};
    if (judges.auditor != nullptr && attempt.verdict.feasible() && !is_all_generated(attempt.candidate))
        audit({*judges.auditor, judges.observer, judges.stop}, problem, attempt);
    return {std::move(attempt), std::move(output), std::move(received.notes)};
}

}  // namespace evokernel
