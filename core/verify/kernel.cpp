#include "core/verify/kernel.h"

#include "core/domain/project_text.h"
#include "core/domain/varying.h"
#include "core/verify/correctness.h"
#include "core/verify/static_gates.h"

namespace evokernel {

Kernel::Kernel(Bench& bench, const Toolchain& toolchain, Oracle& oracle, const std::string& source,
               Verdict& verdict, const fs::path& library)
    : bench_(bench), toolchain_(toolchain), oracle_(oracle), source_(source), verdict_(verdict) {
    if (!library.empty()) libraries_[bench.problem.sizes] = library;
}

fs::path Kernel::library_for(const Problem& call) {
    const auto& built_for = source_.starts_with(kFileMarker) ? call : bench_.problem;
    if (const auto known = libraries_.find(built_for.sizes); known != libraries_.end()) return known->second;

    bench_.sizes = call_sizes(call);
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
    if (std::exchange(running_, library) != library || !process_) process_.emplace(bench_, library);
    return check_trials(bench_, *process_, trials, kind);
}

}  // namespace evokernel
