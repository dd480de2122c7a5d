#include "core/records/revocation.h"

#include "core/verify/timing.h"

namespace evokernel {
namespace {

void fail(Attempt& attempt, const std::string& reason) {
    attempt.revoked = true;
    attempt.verdict.correctness = {GateStatus::Failed, "revoked: " + reason};
    attempt.verdict.latency.reset();
    attempt.verdict.comparison.reset();
}

void compare_again(Attempt& attempt, const std::optional<Latency>& best) {
    auto& verdict = attempt.verdict;
    verdict.comparison = best ? std::optional(compare_latencies(*verdict.latency, *best)) : std::nullopt;
    if (attempt.repeats != 0 && verdict.is_new_best()) verdict.comparison = Comparison{};
}

}  // namespace

std::vector<Attempt> revised_attempts(const ProblemRecord& record, const Revocation& revocation) {
    const auto& false_pass = *record.find(revocation.commit);
    std::vector<Attempt> revised;
    int believed_best = 0;
    int true_best = 0;
    std::optional<Latency> best_latency;
    for (const auto* original : record.under(false_pass.verdict.settings)) {
        if (original->number > revocation.last_misled) break;
        auto attempt = *original;
        // The same source may have been verified by hand as well.
        const bool is_false = attempt.verdict.feasible() && trim(attempt.candidate.source.text()) ==
                                                                trim(false_pass.candidate.source.text());
        const bool had_false_rival = attempt.verdict.feasible() && believed_best != true_best;
        if (attempt.verdict.is_new_best()) believed_best = attempt.number;
        if (is_false)
            fail(attempt, revocation.reason);
        else if (had_false_rival)
            compare_again(attempt, best_latency);
        if (attempt.verdict.is_new_best()) {
            true_best = attempt.number;
            best_latency = attempt.verdict.latency;
        }
        if (!is_false && !had_false_rival && attempt.parent != false_pass.commit) continue;
        attempt.reward.reset();
        attempt.updates.clear();
        revised.push_back(std::move(attempt));
    }
    return revised;
}

}  // namespace evokernel
