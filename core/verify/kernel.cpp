#include "core/verify/kernel.h"

#include <typeinfo>

#include "core/domain/varying.h"
#include "core/verify/static_gates.h"
#include "core/verify/wrong_part.h"

namespace evokernel {

Kernel::Kernel(Verification& verification, const Toolchain& toolchain, Oracle& oracle, const Source& source,
               Verdict& verdict, const fs::path& library)
    : verification_(verification),
      toolchain_(toolchain),
      oracle_(oracle),
      source_(source),
      verdict_(verdict) {
    if (!library.empty()) libraries_[verification.problem.sizes] = library;
}

fs::path Kernel::library_for(const Problem& call) {
    const auto& built_for = source_.project() != nullptr ? call : verification_.problem;
    if (const auto known = libraries_.find(built_for.sizes); known != libraries_.end()) return known->second;

    verification_.sizes = call_sizes(call);
    Verdict wired{.settings = verdict_.settings, .warnings = verdict_.warnings};
    const auto library = pass_static_gates(toolchain_, &oracle_, built_for, source_, wired);
    verdict_.warnings = wired.warnings;
    if (library) return libraries_[built_for.sizes] = *library;
    if (wired.anti_hack.status == GateStatus::Failed) throw Cheating("{}", wired.feedback());
    if (wired.outcome() == Outcome::Infeasible) throw Rejection("{}", wired.feedback());
    throw NotEmulated("{}{}", wired.compile.message, wired.correctness.message);
}

KernelProcess::Call Kernel::check(const Trials& trials, std::string_view kind) {
    const auto library = library_for(trials.call());
    if (std::exchange(running_, library) != library || !process_) process_.emplace(verification_, library);
    try {
        return check_trials(verification_, *process_, trials, kind);
    } catch (const Rejection& rejection) {
        // Its subclasses are not about a wrong result, or would take as long again.
        if (typeid(rejection) != typeid(Rejection)) throw;
        rest();
        verdict_.failed_trial = verification_.suspect->name;
        auto part = part_with_fault(source_.text(), verification_.findings);
        if (part.name.empty())
            part = find_wrong_part(verification_, oracle_, source_.text(), library, verdict_.settings);
        verdict_.wrong_part = part.name;
        throw Rejection("{}{}", rejection.what(), part.text);
    }
}

KernelProcess::Call check_trials(Verification& verification, KernelProcess& process, const Trials& trials,
                                 std::string_view kind) {
    std::vector<KernelProcess::Call> calls;
    std::size_t wrong = 0;
    std::string first_fault;
    for (const auto& trial : trials.all()) {
        if (wrong == 0) verification.suspect = &trial;
        if (auto call = process.call(trial); !trial.is_edge) calls.push_back(std::move(call));
        Mismatch details;
        const auto fault = verification.arena.judge(trial, wrong == 0 ? &details : nullptr);
        if (!fault || wrong++ > 0) continue;
        first_fault = fmt::format("On {}, {}", trial.name, *fault);
        details.trial = trial.name;
        if (details.wrong > 0) verification.mismatch = std::move(details);
    }
    const auto count = trials.all().size();
    if (wrong > 0 && process.has_prepared_weights()) {
        first_fault +=
            "\nIf the fault is in `prepare`: it is called again for each set of weights, in another process "
            "than `run`. It must fill `prepared` each time, with values and not addresses, and nothing else "
            "of it reaches `run`.";
    }
    if (wrong > 0)
        throw Rejection("numeric failure: {} of {} {} passed. {}", count - wrong, count, kind, first_fault);
    return std::ranges::max(calls, {}, &KernelProcess::Call::microseconds);
}

}  // namespace evokernel
