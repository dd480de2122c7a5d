#include "core/verify/verifier.h"

#include "core/domain/varying.h"
#include "core/verify/device_report.h"
#include "core/verify/on_device.h"
#include "core/verify/roofline.h"
#include "core/verify/static_gates.h"
#include "core/verify/timing.h"
#include "core/verify/unseen_sizes.h"

namespace evokernel {
namespace {

// The probes are good kernels, not perfect ones.
constexpr double kBelievableShareOfFloor = 0.7;
constexpr double kThreadStartMicroseconds = 30;  // which the probes pay, and a small kernel need not
constexpr std::size_t kSoloCalls = 9;
constexpr Seconds kSoloEffort{1};

Gate failed(std::string message) { return {GateStatus::Failed, std::move(message)}; }
Gate passed(std::string message = "") { return {GateStatus::Passed, std::move(message)}; }

/// A device often lets these pass, and so does the paper's check. They are faults all the same.
void reject_lucky_faults(std::vector<Finding>& findings) {
    for (auto& finding : findings) {
        if (finding.rule != "padding-write" && finding.rule != "capacity") continue;
        finding.is_warning = false;
        throw Rejection("run-time failure: {}", describe(finding));
    }
}

void record_size(const Trials& trials, double microseconds, const Profile& profile, Latency& latency) {
    latency.profile = profile;
    if (!trials.call().varying.empty())
        latency.by_size.push_back({call_sizes(trials.call()), microseconds, profile.bottleneck});
}

/// Where in the range a kernel failed.
std::string place_of_failure(const Bench& bench) {
    if (bench.sizes.empty()) return "";
    const bool is_listed = std::ranges::count(listed_sizes(bench.problem.varying), bench.sizes) > 0;
    return fmt::format("\nThis was at {}{}.", format_sizes(bench.sizes),
                       is_listed ? "" : ", which is not listed. Every size in the range must work");
}

void record_modelled(const std::vector<Trials>& listed, const std::vector<KernelProcess::Call>& calls,
                     const std::optional<Rival>& rival, Verdict& verdict) {
    const double time = geometric_mean(calls, &KernelProcess::Call::microseconds);
    verdict.latency =
        Latency{.microseconds = time, .low = time, .high = time, .kind = LatencyKind::Modelled, .samples = 1};
    for (std::size_t i = 0; i < calls.size(); ++i)
        record_size(listed[i], calls[i].microseconds, calls[i].profile, *verdict.latency);
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
}

}  // namespace

Verifier::Verifier(const Sandbox& sandbox, Oracle& oracle, const std::stop_token& stop)
    : sandbox_(sandbox), oracle_(oracle), stop_(stop), toolchain_(sandbox, stop) {}

Verdict Verifier::verify(const Problem& problem, const std::string& source, const CheckSettings& settings,
                         const std::optional<Rival>& rival, const Progress& progress) {
    const auto& target = find_target(problem.target);
    Verdict verdict{.settings = settings, .sandbox = std::string(name_of(sandbox_.isolation()))};
    progress("compiling");
    const auto library = pass_static_gates(toolchain_, &oracle_, problem, source, verdict);
    if (!library) return verdict;
    verdict.correctness.message = why_not_run(sandbox_, problem);
    if (!verdict.correctness.message.empty()) return verdict;

    progress("checking");
    const auto listed = listed_trials(problem, settings);
    const DeviceLock lock(sandbox_, problem, stop_);
    Bench bench{sandbox_, stop_, problem};
    Kernel kernel(bench, toolchain_, oracle_, source, verdict, *library);
    try {
        std::size_t count = 0;
        const auto check = [&](const Trials& trials) {
            auto slowest_call = kernel.check(trials);
            if (settings.check == Check::Strict) reject_lucky_faults(bench.findings);
            count += trials.all().size();
            return slowest_call;
        };
        std::vector<KernelProcess::Call> slowest_calls;
        std::ranges::transform(listed, std::back_inserter(slowest_calls), check);
        const auto unseen = unseen_sizes(problem, source);
        for (const auto& sizes : unseen)
            check(oracle_.trials(at_sizes(problem, sizes), settings, Oracle::Depth::Single));
        kernel.rest();
        if (target.latency_kind == LatencyKind::Modelled) {
            record_modelled(listed, slowest_calls, rival, verdict);
        } else {
            progress("timing");
            time_undisturbed(bench, [&] { measure(bench, kernel, listed, rival, verdict); });
            profile_on_device(bench, toolchain_.tools(), *library, listed.back(), *verdict.latency);
        }
        verdict.latency->device = device_name(sandbox_, problem);
        verdict.latency->profile.bytes = static_cast<double>(problem.bytes());
        verdict.latency->profile.flops = problem.flops;
        verdict.correctness = passed(fmt::format("{0} of {0} trials passed", count));
        if (!problem.varying.empty())
            verdict.correctness.message +=
                fmt::format(" at {} listed sizes and {} others", listed.size(), unseen.size());

        if (verdict.is_new_best() && settings.check == Check::Strict) {
            progress("confirming");
            verdict.correctness.message += fmt::format(", and {} fresh ones", confirm(problem, kernel));
        }
    } catch (const Rejection& rejection) {
        verdict.correctness = {};
        (dynamic_cast<const Cheating*>(&rejection) != nullptr ? verdict.anti_hack : verdict.correctness) =
            failed(rejection.what() + place_of_failure(bench));
        if (dynamic_cast<const NotEmulated*>(&rejection) != nullptr)
            verdict.correctness.status = GateStatus::Skipped;
        verdict.latency.reset();
        verdict.comparison.reset();
        verdict.mismatch = bench.mismatch;
    }
    record_findings(bench.findings, verdict);
    return verdict;
}

Verdict Verifier::build(const Problem& problem, const std::string& source) const {
    Verdict verdict{.sandbox = std::string(name_of(sandbox_.isolation()))};
    pass_static_gates(toolchain_, nullptr, problem, source, verdict);
    return verdict;
}

std::vector<Trials> Verifier::listed_trials(const Problem& problem, const CheckSettings& settings) {
    std::vector<Trials> listed;
    for (const auto& sizes : listed_sizes(problem.varying))
        listed.push_back(oracle_.trials(at_sizes(problem, sizes), settings));
    return listed;
}

std::size_t Verifier::confirm(const Problem& problem, Kernel& kernel) {
    std::size_t count = 0;
    for (const auto& sizes : fresh_sizes(problem)) {
        const auto fresh = oracle_.fresh_trials(at_sizes(problem, sizes),
                                                count == 0 ? Oracle::Depth::Brief : Oracle::Depth::Single);
        kernel.check(fresh, "fresh trials");
        count += fresh.all().size();
    }
    return count;
}

void Verifier::measure(Bench& bench, Kernel& kernel, const std::vector<Trials>& listed,
                       const std::optional<Rival>& rival, Verdict& verdict) const {
    const auto at_each_size = [&](Kernel& timed, bool checked, Samples& by_size) {
        std::vector<Contender> parts;
        parts.reserve(listed.size());
        for (const auto& trials : listed)
            parts.push_back(kernel_contender(bench, timed.library_for(trials.call()), trials, checked));
        return combined(std::move(parts), by_size);
    };
    Samples by_size;
    const auto candidate = at_each_size(kernel, true, by_size);
    std::vector<double> microseconds;
    if (rival) {
        Verdict its_verdict{.settings = verdict.settings};
        Kernel best(bench, toolchain_, oracle_, rival->source, its_verdict);
        auto result = duel(candidate, [&] {
            try {
                Samples unused;
                return at_each_size(best, false, unused)();
            } catch (const Rejection& rejection) {  // not the candidate's fault
                throw EnvironmentError("the best kernel failed when timed again: {}", rejection.what());
            }
        });
        microseconds = std::move(result.microseconds);
        verdict.comparison = result.comparison;
    } else {
        microseconds = take_turns({candidate}, [](const Samples& samples, Seconds elapsed) {
            return samples[0].size() >= kSoloCalls || elapsed > kSoloEffort;
        })[0];
    }
    const auto [median, low, high] = estimate(microseconds);
    auto& latency = verdict.latency.emplace(Latency{
        .microseconds = median, .low = low, .high = high, .samples = static_cast<int>(microseconds.size())});
    for (std::size_t i = 0; i < listed.size(); ++i) {
        const auto roofline = measure_roofline(bench, toolchain_, listed[i]);
        const double time = listed.size() == 1 ? median : estimate(by_size[i]).median;
        record_size(listed[i], time, roofline.profile_at(time), latency);
        if (time + kThreadStartMicroseconds >= kBelievableShareOfFloor * roofline.floor_us()) continue;
        verdict.warnings.push_back(
            fmt::format("distrust this time: the task's bytes and arithmetic need {} on this machine. It is "
                        "right only if the kernel can soundly skip some of them",
                        format_duration(roofline.floor_us())));
    }
    if (latency.by_size.empty()) return;
    // So that the figure is the mean of those that are shown.
    latency.microseconds = geometric_mean(latency.by_size, &SizeLatency::microseconds);
    latency.low *= latency.microseconds / median;
    latency.high *= latency.microseconds / median;
}

}  // namespace evokernel
