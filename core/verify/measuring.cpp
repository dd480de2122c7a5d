#include "core/verify/measuring.h"

#include "core/domain/varying.h"
#include "core/verify/on_device.h"
#include "core/verify/roofline.h"
#include "core/verify/timing.h"

namespace evokernel {
namespace {

// The probes are good kernels, not perfect ones.
constexpr double kBelievableShareOfFloor = 0.7;
constexpr double kThreadStartMicroseconds = 30;  // which the probes pay, and a small kernel need not
constexpr std::size_t kSoloCalls = 9;
constexpr Seconds kSoloEffort{1};

void record_size(const Trials& trials, double microseconds, const Profile& profile, Latency& latency) {
    latency.profile = profile;
    if (!trials.call().varying.empty())
        latency.by_size.push_back({call_sizes(trials.call()), microseconds, profile.bottleneck});
}

void measure(Bench& bench, const Toolchain& toolchain, Oracle& oracle, Kernel& kernel,
             const std::vector<Trials>& listed, const std::optional<Rival>& rival, Verdict& verdict) {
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
        Kernel best(bench, toolchain, oracle, rival->source, its_verdict);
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
        const auto roofline = measure_roofline(bench, toolchain, listed[i]);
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

}  // namespace

void record_modelled(const std::vector<Trials>& listed, const std::vector<KernelProcess::Call>& calls,
                     const std::optional<Rival>& rival, Verdict& verdict) {
    const double time = geometric_mean(calls, &KernelProcess::Call::microseconds);
    verdict.latency =
        Latency{.microseconds = time, .low = time, .high = time, .kind = LatencyKind::Modelled, .samples = 1};
    for (std::size_t i = 0; i < calls.size(); ++i)
        record_size(listed[i], calls[i].microseconds, calls[i].profile, *verdict.latency);
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
}

void record_measured(Bench& bench, const Toolchain& toolchain, Oracle& oracle, Kernel& kernel,
                     const std::vector<Trials>& listed, const std::optional<Rival>& rival, Verdict& verdict) {
    time_undisturbed(bench, [&] { measure(bench, toolchain, oracle, kernel, listed, rival, verdict); });
}

}  // namespace evokernel
