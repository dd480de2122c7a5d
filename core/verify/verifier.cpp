#include "core/verify/verifier.h"

#include "core/base/mapped.h"
#include "core/domain/shrinking.h"
#include "core/domain/varying.h"
#include "core/verify/device_report.h"
#include "core/verify/measuring.h"
#include "core/verify/memory_check.h"
#include "core/verify/on_device.h"
#include "core/verify/part_times.h"
#include "core/verify/preparer.h"
#include "core/verify/static_gates.h"
#include "core/verify/unseen_sizes.h"
#include "core/verify/wrong_part.h"

namespace evokernel {
namespace {

/// Where in the range a kernel failed.
std::string place_of_failure(const Verification& verification) {
    if (verification.sizes.empty()) return "";
    const bool is_listed =
        std::ranges::count(listed_sizes(verification.problem.varying), verification.sizes) > 0;
    return fmt::format("\nThis was at {}{}.", format_sizes(verification.sizes),
                       is_listed ? "" : ", which is not listed. Every size in the range must work");
}

}  // namespace

Verifier::Verifier(const Sandbox& sandbox, Oracle& oracle, const std::stop_token& stop)
    : sandbox_(sandbox), oracle_(oracle), stop_(stop), toolchain_(sandbox, stop) {}

Verdict Verifier::verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                         const std::optional<Rival>& rival, const Progress& progress, std::string* output) {
    const auto& target = find_target(problem.target);
    Verdict verdict{.settings = settings, .sandbox = std::string(name_of(sandbox_.isolation()))};
    verdict.is_shrunken = was_shrunk(problem);
    progress("compiling");
    const auto library = pass_static_gates(toolchain_, &oracle_, problem, source, verdict);
    if (!library) return verdict;
    verdict.correctness.message = why_not_run(sandbox_, problem);
    if (!verdict.correctness.message.empty()) return verdict;

    progress("checking");
    const auto listed = listed_trials(problem, settings);
    std::optional<DeviceLock> lock(std::in_place, sandbox_, problem, stop_);
    Verification verification{sandbox_, stop_, problem};
    verification.output = output;
    verification.first_helper_line = first_helper_line(source.text());
    Kernel kernel(verification, toolchain_, oracle_, source, verdict, *library);
    try {
        std::size_t count = 0;
        const auto check = [&](const Trials& trials) {
            auto slowest_call = kernel.check(trials);
            if (settings.check == Check::Strict) reject_lucky_faults(verification.findings);
            count += trials.all().size();
            return slowest_call;
        };
        const auto slowest_calls = mapped(listed, check);
        const auto unseen = unseen_sizes(problem, source.text());
        for (const auto& sizes : unseen)
            check(oracle_.trials(at_sizes(problem, sizes), settings, Oracle::Depth::Single));
        kernel.rest();
        if (target.latency_kind == LatencyKind::Modelled) {
            record_modelled(hardware_for(problem).cost_model, listed, slowest_calls, rival, verdict);
        } else {
            progress("timing");
            record_measured(verification, toolchain_, oracle_, kernel, listed, rival, verdict);
            profile_on_device(verification, toolchain_.tools(), *library, listed.back(), *verdict.latency);
        }
        verdict.latency->preparation = preparation_of(verification, *library);
        record_parts(verification, source.text(), *library, listed.back(), *verdict.latency);
        verdict.latency->device = device_name(sandbox_, problem);
        verdict.latency->profile.bytes = static_cast<double>(problem.bytes());
        verdict.latency->profile.flops = problem.flops;
        verdict.correctness = {GateStatus::Passed, fmt::format("{0} of {0} trials passed", count)};
        if (!problem.varying.empty())
            verdict.correctness.message +=
                fmt::format(" at {} listed sizes and {} others", listed.size(), unseen.size());

        if (verdict.is_new_best() && settings.check == Check::Strict) {
            progress("confirming");
            lock.reset();
            verdict.correctness.message += fmt::format(", and {} fresh ones", confirm(problem, kernel));
            kernel.rest();
            if (target.runs_on_processors()) {
                if (const auto obstacle =
                        check_memory(verification, toolchain_.tools(), source.text(), listed))
                    verdict.warnings.push_back("the memory checker did not run: " + *obstacle);
            }
        }
    } catch (const Rejection& rejection) {
        const auto part = verdict.wrong_part.empty() ? part_with_fault(source.text(), verification.findings)
                                                     : WrongPart{verdict.wrong_part};
        verdict.wrong_part = part.name;
        verdict.correctness = {};
        (dynamic_cast<const Cheating*>(&rejection) != nullptr ? verdict.anti_hack : verdict.correctness) =
            Gate{GateStatus::Failed, rejection.what() + part.text + place_of_failure(verification)};
        if (dynamic_cast<const NotEmulated*>(&rejection) != nullptr)
            verdict.correctness.status = GateStatus::Skipped;
        verdict.latency.reset();
        verdict.comparison.reset();
        verdict.mismatch = verification.mismatch;
        verdict.failed_sizes = verification.sizes;
    }
    verdict.printed = std::move(verification.printed);
    record_findings(verification.findings, verdict);
    return verdict;
}

Verdict Verifier::build(const Problem& problem, const Source& source) const {
    Verdict verdict{.sandbox = std::string(name_of(sandbox_.isolation()))};
    pass_static_gates(toolchain_, nullptr, problem, source, verdict);
    return verdict;
}

Verdict Verifier::sample(const Problem& problem, const Source& source, const CheckSettings& settings,
                         Seconds limit) {
    Verdict verdict{.settings = settings, .sandbox = std::string(name_of(sandbox_.isolation()))};
    const auto library = pass_static_gates(toolchain_, &oracle_, problem, source, verdict);
    try {
        if (library && limit > Seconds(0))
            verdict.latency = estimate_latency(sandbox_, stop_, problem, *library, limit);
        if (verdict.latency) record_modelled_parts(source.text(), *verdict.latency);
    } catch (const NotEmulated& missing) {
        verdict.correctness.message = missing.what();
    } catch (const Rejection& rejection) {
        verdict.correctness = {GateStatus::Failed, rejection.what()};
    }
    return verdict;
}

std::vector<Trials> Verifier::listed_trials(const Problem& problem, const CheckSettings& settings) {
    return mapped(listed_sizes(problem.varying),
                  [&](const Sizes& sizes) { return oracle_.trials(at_sizes(problem, sizes), settings); });
}

std::size_t Verifier::confirm(const Problem& problem, Kernel& kernel) {
    std::size_t count = 0;
    for (const auto& sizes : fresh_sizes(problem)) {
        const auto fresh = oracle_.fresh_trials(at_sizes(problem, sizes),
                                                count == 0 ? Oracle::Depth::Brief : Oracle::Depth::Single);
        const DeviceLock lock(sandbox_, problem, stop_);
        kernel.check(fresh, "fresh trials");
        if (!find_target(problem.target).runs_on_processors()) kernel.rest();
        count += fresh.all().size();
    }
    return count;
}

}  // namespace evokernel
