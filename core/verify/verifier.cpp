#include "core/verify/verifier.h"

#include "core/verify/correctness.h"
#include "core/verify/device_report.h"
#include "core/verify/on_device.h"
#include "core/verify/roofline.h"
#include "core/verify/static_gates.h"
#include "core/verify/timing.h"

namespace evokernel {
namespace {

// The probes are good kernels, not perfect ones.
constexpr double kBelievableShareOfFloor = 0.7;
constexpr std::size_t kSoloCalls = 9;
constexpr Seconds kSoloEffort{1};
constexpr std::size_t kBaselineCalls = 60;
constexpr Seconds kBaselineEffort{6};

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

void record_modelled(const KernelProcess::Call& call, const std::optional<Rival>& rival, Verdict& verdict) {
    const double time = call.microseconds;
    verdict.latency = Latency{.microseconds = time,
                              .low = time,
                              .high = time,
                              .kind = LatencyKind::Modelled,
                              .samples = 1,
                              .profile = call.profile};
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
    const auto trials = oracle_.trials(problem, settings);
    const DeviceLock lock(sandbox_, problem, stop_);
    Bench bench{sandbox_, stop_, problem};
    try {
        const auto slowest_call = check_trials(bench, *library, trials);
        if (settings.check == Check::Strict) reject_lucky_faults(bench.findings);
        if (target.latency_kind == LatencyKind::Modelled) {
            record_modelled(slowest_call, rival, verdict);
        } else {
            progress("timing");
            time_undisturbed(bench, [&] { measure(bench, *library, trials, rival, verdict); });
            profile_on_device(bench, toolchain_.tools(), *library, trials, *verdict.latency);
        }
        verdict.latency->device = device_name(sandbox_, problem);
        verdict.latency->profile.bytes = static_cast<double>(problem.bytes());
        verdict.latency->profile.flops = problem.flops;
        verdict.correctness = passed(fmt::format("{0} of {0} trials passed", trials.all().size()));

        if (verdict.is_new_best() && settings.check == Check::Strict) {
            progress("confirming");
            const auto fresh = oracle_.fresh_trials(problem, Oracle::Depth::Brief);
            check_trials(bench, *library, fresh, "fresh trials");
            verdict.correctness.message += fmt::format(", and {} fresh ones", fresh.all().size());
        }
    } catch (const Rejection& rejection) {
        verdict.correctness = {};
        (dynamic_cast<const Cheating*>(&rejection) != nullptr ? verdict.anti_hack : verdict.correctness) =
            failed(rejection.what());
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

void Verifier::measure(Bench& bench, const fs::path& library, const Trials& trials,
                       const std::optional<Rival>& rival, Verdict& verdict) const {
    const auto roofline = measure_roofline(bench, toolchain_, trials);
    const auto candidate = kernel_contender(bench, library, trials, true);
    std::vector<double> microseconds;
    if (rival) {
        const auto rival_library = toolchain_.build(bench.problem, rival->source);
        if (!rival_library)
            throw EnvironmentError("the best kernel no longer compiles:\n{}", rival_library.error());
        const auto rival_turn = kernel_contender(bench, *rival_library, trials, false);
        auto result = duel(candidate, [&] {
            try {
                return rival_turn();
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
    verdict.latency = Latency{.microseconds = median,
                              .low = low,
                              .high = high,
                              .samples = static_cast<int>(microseconds.size()),
                              .profile = roofline.profile_at(median)};
    if (median < kBelievableShareOfFloor * roofline.floor_us()) {
        verdict.warnings.push_back(
            fmt::format("distrust this time: the task's bytes and arithmetic need {} on this machine. It is "
                        "right only if the "
                        "kernel can soundly skip some of them",
                        format_duration(roofline.floor_us())));
    }
}

Baseline Verifier::compare_with_pytorch(const Problem& problem, const std::string& source,
                                        const CheckSettings& settings, bool compile) {
    const auto library = toolchain_.build(problem, source);
    if (!library) throw EnvironmentError("the kernel no longer compiles:\n{}", library.error());
    const auto trials = oracle_.trials(problem, settings);
    Bench bench{sandbox_, stop_, problem};
    Baseline baseline{
        .problem = problem.id, .device = find_target(problem.target).hardware.name, .is_complete = compile};
    oracle_.with_timer(problem, compile, [&](const PyTorchTimer& timer) {
        std::vector<double> page_faults;
        const auto pytorch = [&](bool compiled) -> Contender {
            return [&, compiled] {
                auto timing = timer.time(compiled, 3);
                page_faults.push_back(timing.page_faults);
                return timing.microseconds;
            };
        };
        std::vector contenders{kernel_contender(bench, *library, trials, false), pytorch(false)};
        if (timer.has_compiled) contenders.push_back(pytorch(true));
        const auto samples = take_turns(contenders, [&](const Samples& so_far, Seconds elapsed) {
            return so_far[0].size() >= kBaselineCalls || elapsed > (compile ? kBaselineEffort : kSoloEffort);
        });
        baseline.kernel_us = estimate(samples[0]).median;
        baseline.eager_us = estimate(samples[1]).median;
        if (timer.has_compiled) baseline.compiled_us = estimate(samples[2]).median;
        baseline.compiled_note = timer.compiled_note;
        baseline.page_faults = estimate(page_faults).median;
    });
    return baseline;
}

}  // namespace evokernel
