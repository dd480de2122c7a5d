#include "core/domain/verdict.h"

namespace evokernel {

Outcome Verdict::outcome() const {
    const auto statuses = {anti_hack.status, compile.status, correctness.status};
    if (std::ranges::count(statuses, GateStatus::Failed) > 0) return Outcome::Infeasible;
    return std::ranges::count(statuses, GateStatus::Skipped) > 0 ? Outcome::Undecided : Outcome::Feasible;
}

std::pair<std::string, double> Baseline::fastest() const {
    std::pair<std::string, double> best{"eager", eager_us};
    if (compiled_us && *compiled_us < best.second) best = {"torch.compile", *compiled_us};
    for (const auto& other : others) {
        if (other.microseconds && *other.microseconds < best.second) best = {other.name, *other.microseconds};
    }
    return best;
}

bool Verdict::timed_out() const { return feedback().find("time-out") != std::string::npos; }

std::string Verdict::feedback() const {
    for (const Gate* gate : {&anti_hack, &compile, &correctness}) {
        if (gate->status == GateStatus::Failed) return gate->message;
    }
    return {};
}

}  // namespace evokernel
