#include "core/verify/correctness.h"

namespace evokernel {

KernelProcess::Call check_trials(Verification& verification, KernelProcess& process, const Trials& trials,
                                 std::string_view kind) {
    std::vector<KernelProcess::Call> calls;
    std::size_t wrong = 0;
    std::string first_fault;
    for (const auto& trial : trials.all()) {
        if (auto call = process.call(trial); !trial.is_edge) calls.push_back(std::move(call));
        Mismatch details;
        const auto fault = verification.arena.judge(trial, wrong == 0 ? &details : nullptr);
        if (!fault || wrong++ > 0) continue;
        first_fault = fmt::format("On {}, {}", trial.name, *fault);
        details.trial = trial.name;
        if (details.wrong > 0) verification.mismatch = std::move(details);
    }
    const auto count = trials.all().size();
    if (wrong > 0)
        throw Rejection("numeric failure: {} of {} {} passed. {}", count - wrong, count, kind, first_fault);
    return std::ranges::max(calls, {}, &KernelProcess::Call::microseconds);
}

}  // namespace evokernel
