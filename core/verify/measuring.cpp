#include "core/verify/measuring.h"

#include "core/base/machine.h"
#include "core/base/mapped.h"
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
constexpr auto kUnknown = "unknown";

std::vector<double> shares_of(const std::vector<Trials>& listed) {
    return listed.size() == 1 ? std::vector{1.0} : listed_weights(listed.front().call().varying);
}

/// Each of `listed` in turn.
void record_size(const std::vector<Trials>& listed, double microseconds, const Profile& profile, double bound,
                 Latency& latency) {
    const auto place = latency.by_size.size();
    const auto& call = listed.at(place).call();
    const double share = shares_of(listed).at(place);
    latency.profile = profile;
    latency.bound_us = (place == 0 ? 1 : latency.bound_us) * std::pow(bound, share);
    if (call.varying.empty()) return;
    latency.by_size.push_back({call_sizes(call), microseconds, profile.bottleneck, bound});
    if (std::ranges::any_of(call.varying, [](const VaryingSize& size) { return !size.weights.empty(); }))
        latency.by_size.back().weight = share;
}

/// One kernel's timing.
class Measuring {
public:
    Measuring(Verification& verification, const Toolchain& toolchain, Oracle& oracle, Kernel& kernel,
              const std::vector<Trials>& listed, Verdict& verdict)
        : verification_(verification),
          toolchain_(toolchain),
          oracle_(oracle),
          kernel_(kernel),
          listed_(listed),
          verdict_(verdict) {}

    void record(const std::optional<Rival>& rival) {
        try {
            record_latency(rival ? time_against(*rival) : time_alone());
        } catch (const Disturbed& cause) {
            verdict_.warnings.push_back(fmt::format("it is not timed: {}", cause.what()));
            record_bound();
            if (rival) verdict_.comparison = Comparison{Standing::Undecided};
        }
        if (find_target(verification_.problem.target).accelerator == nullptr)
            verdict_.latency->machine = this_machine().identity;
    }

private:
    Contender at_each_size(Kernel& timed, bool checked, Samples& by_size) const {
        const auto at_size = [&](const Trials& trials) {
            return kernel_contender(verification_, timed.library_for(trials.call()), trials, checked);
        };
        return combined(mapped(listed_, at_size), shares_of(listed_), by_size);
    }

    std::vector<double> time_alone() {
        const auto candidate = at_each_size(kernel_, true, by_size_);
        const TimingLock lock(verification_);
        return take_turns({candidate}, [](const Samples& samples, Seconds elapsed) {
            return samples[0].size() >= kSoloCalls || elapsed > kSoloEffort;
        })[0];
    }

    std::vector<double> time_against(const Rival& rival) {
        const auto not_the_candidates_fault = [](const auto& work) {
            try {
                return work();
            } catch (const Rejection& rejection) {
                throw EnvironmentError("the best kernel failed when timed again: {}", rejection.what());
            }
        };
        Verdict its_verdict{.settings = verdict_.settings};
        Kernel best(verification_, toolchain_, oracle_, rival.source, its_verdict);
        Samples unused;
        const auto defender = not_the_candidates_fault([&] { return at_each_size(best, false, unused); });
        const auto candidate = at_each_size(kernel_, true, by_size_);
        const TimingLock lock(verification_);
        const auto defend = [&] { return not_the_candidates_fault(defender); };
        auto result = rival.is_yardstick ? gauge(candidate, defend) : duel(candidate, defend);
        verdict_.comparison = result.comparison;
        return std::move(result.microseconds);
    }

    /// With the least time that the task needs.
    std::pair<Profile, double> profile_at(const Trials& trials, double time) const try {
        const auto roofline = measure_roofline(verification_, toolchain_, trials);
        if (time + kThreadStartMicroseconds < kBelievableShareOfFloor * roofline.floor_us()) {
            verdict_.warnings.push_back(fmt::format(
                "distrust this time: the task's bytes and arithmetic need {} on this machine. It is "
                "right only if the kernel can soundly skip some of them",
                format_duration(roofline.floor_us())));
        }
        return {roofline.profile_at(time), roofline.floor_us()};
    } catch (const Disturbed&) {
        return {
            {.bottleneck = kUnknown, .diagnosis = "The machine was too busy for its limits to be measured."},
            0};
    }

    void record_latency(const std::vector<double>& microseconds) const {
        const auto [median, low, high] = estimate(microseconds);
        auto& latency = verdict_.latency.emplace(Latency{.microseconds = median,
                                                         .low = low,
                                                         .high = high,
                                                         .samples = static_cast<int>(microseconds.size())});
        for (std::size_t i = 0; i < listed_.size(); ++i) {
            const double time = listed_.size() == 1 ? median : estimate(by_size_[i]).median;
            const auto [profile, bound] = profile_at(listed_[i], time);
            record_size(listed_, time, profile, bound, latency);
        }
        if (latency.by_size.empty()) return;
        // So that the figure is the mean of those that are shown.
        latency.microseconds =
            geometric_mean(latency.by_size, shares_of(listed_), &SizeLatency::microseconds);
        latency.low *= latency.microseconds / median;
        latency.high *= latency.microseconds / median;
    }

    /// Whatever delays a call, the kernel takes no longer than that.
    void record_bound() const {
        auto& latency = verdict_.latency.emplace(Latency{.is_disturbed = true});
        std::vector<double> bounds;
        for (const auto& trials : listed_) {
            KernelProcess process(verification_, kernel_.library_for(trials.call()));
            bounds.push_back(process.call(trials.all().front()).microseconds);
            record_size(listed_, bounds.back(), {.bottleneck = kUnknown}, 0, latency);
        }
        latency.microseconds = latency.high = geometric_mean(bounds, shares_of(listed_), std::identity{});
    }

    Verification& verification_;
    const Toolchain& toolchain_;
    Oracle& oracle_;
    Kernel& kernel_;
    const std::vector<Trials>& listed_;
    Verdict& verdict_;
    Samples by_size_;
};

}  // namespace

void record_modelled(const std::string& cost_model, const std::vector<Trials>& listed,
                     const std::vector<KernelProcess::Call>& calls, const std::optional<Rival>& rival,
                     Verdict& verdict) {
    const double time = geometric_mean(calls, shares_of(listed), &KernelProcess::Call::microseconds);
    verdict.latency =
        Latency{.microseconds = time, .low = time, .high = time, .kind = LatencyKind::Modelled, .samples = 1};
    verdict.latency->machine = cost_model;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        const auto& call = listed[i].call();
        const double bound = modelled_bound(call, static_cast<double>(call.bytes()), call.flops).value_or(0);
        record_size(listed, calls[i].microseconds, calls[i].profile, bound, *verdict.latency);
    }
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
}

void record_measured(Verification& verification, const Toolchain& toolchain, Oracle& oracle, Kernel& kernel,
                     const std::vector<Trials>& listed, const std::optional<Rival>& rival, Verdict& verdict) {
    time_undisturbed(verification, [&] {
        Measuring(verification, toolchain, oracle, kernel, listed, verdict).record(rival);
    });
}

}  // namespace evokernel
