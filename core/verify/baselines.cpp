#include "core/base/hash.h"
#include "core/domain/source.h"
#include "core/domain/varying.h"
#include "core/verify/on_device.h"
#include "core/verify/packaged.h"
#include "core/verify/preparer.h"
#include "core/verify/timing.h"
#include "core/verify/verifier.h"

namespace evokernel {
namespace {

constexpr std::size_t kCalls = 60;
constexpr Seconds kEffort{6};
constexpr Seconds kEarlyEffort{1};

/// Those who take turns at being timed, and where their times go.
class Field {
public:
    explicit Field(Baseline& baseline) : baseline_(baseline) {}

    void enter(Contender contender, double& result) {
        contenders_.push_back(std::move(contender));
        results_.push_back(&result);
    }

    /// The baseline's `others` are named already.
    void enter(const PyTorchTimer& timer) {
        const auto enter_model = [&](const std::string& model, double& result) {
            enter(
                [this, &timer, model] {
                    auto timing = timer.time(model, kCallsPerTurn);
                    page_faults_.push_back(timing.page_faults);
                    return timing.microseconds;
                },
                result);
        };
        enter_model("eager", baseline_.eager_us);
        if (timer.has_compiled) enter_model("compiled", baseline_.compiled_us.emplace());
        for (std::size_t i = 0; i < baseline_.others.size(); ++i) {
            auto& other = baseline_.others[i];
            other.failure = timer.failures.at(i);
            if (other.failure.empty()) enter_model(std::to_string(i), other.microseconds.emplace());
        }
        baseline_.compiled_note = timer.compiled_note;
        baseline_.precision = timer.precision;
    }

    /// Times those who have entered since the last time, side by side, and lets them go.
    void time(const Verification& verification) {
        if (contenders_.empty()) return;
        const TimingLock lock(verification);
        const auto samples =
            take_turns(std::exchange(contenders_, {}), [&](const Samples& so_far, Seconds elapsed) {
                return so_far[0].size() >= kCalls ||
                       elapsed > (baseline_.is_complete ? kEffort : kEarlyEffort);
            });
        for (std::size_t i = 0; i < results_.size(); ++i) *results_[i] = estimate(samples[i]).median;
        results_.clear();
        baseline_.page_faults = estimate(page_faults_).median;
    }

private:
    Baseline& baseline_;
    std::vector<Contender> contenders_;
    std::vector<double*> results_;
    std::vector<double> page_faults_;
};

/// A baseline that is missing at any size has no mean.
Baseline mean_over(std::vector<Baseline> by_size, const std::vector<double>& shares) {
    auto mean = by_size.back();
    mean.sizes.clear();
    mean.kernel_us = geometric_mean(by_size, shares, &Baseline::kernel_us);
    mean.eager_us = geometric_mean(by_size, shares, &Baseline::eager_us);
    if (const auto untimed = std::ranges::find(by_size, std::optional<double>(), &Baseline::module_us);
        untimed != by_size.end()) {
        mean.module_us.reset();
        mean.module_note = untimed->module_note;
    } else {
        mean.module_us = geometric_mean(by_size, shares, [](const Baseline& at) { return *at.module_us; });
    }
    mean.compiled_us =
        geometric_mean(by_size, shares, [](const Baseline& at) { return at.compiled_us.value_or(1); });
    for (const auto& at : by_size) {
        if (at.compiled_us) continue;
        mean.compiled_us.reset();
        mean.compiled_note = at.compiled_note;
    }
    for (std::size_t i = 0; i < mean.others.size(); ++i) {
        const auto time_at = [i](const Baseline& at) { return at.others[i].microseconds; };
        if (const auto failed = std::ranges::find_if(by_size, std::not_fn(time_at));
            failed != by_size.end()) {
            mean.others[i] = failed->others[i];
            mean.others[i].failure.insert(0, fmt::format("at {}, ", format_sizes(failed->sizes)));
            for (auto& at : by_size) at.others[i].microseconds.reset();
        } else {
            mean.others[i].microseconds =
                geometric_mean(by_size, shares, [&](const Baseline& at) { return *time_at(at); });
        }
    }
    mean.by_size = std::move(by_size);
    return mean;
}

/// What `ModelNew` needs in order to be timed, or why it cannot be.
tl::expected<Packaged::Study, std::string> study_for_timing(Packaged& packaged,
                                                            const ExportedKernel& kernel) {
    if (kernel.attempt.candidate.source.project() != nullptr)
        return tl::unexpected(std::string("an operator project is called through a binding of its own"));
    auto study = packaged.study(kernel);
    if (study && !study->kernels.front().obstacle.empty())
        return tl::unexpected("it would hand every call to the original, which has " +
                              study->kernels.front().obstacle);
    return study;
}

}  // namespace

std::string baseline_hash(const TaskSource& baseline) { return content_hash({baseline.name, baseline.text}); }

Baseline Verifier::compare_with_pytorch(const Problem& problem, const Source& source,
                                        const CheckSettings& settings, bool compile,
                                        const std::vector<TaskSource>& others) {
    Baseline blank{.problem = problem.id, .device = device_name(sandbox_, problem), .is_complete = compile};
    for (const auto& other : others)
        blank.others.push_back({fs::path(other.name).filename(), baseline_hash(other)});

    Verification verification{sandbox_, stop_, problem};
    Verdict verdict{.settings = settings};
    Kernel kernel(verification, toolchain_, oracle_, source, verdict);
    const ExportedKernel exported{problem, {.candidate = {source}, .verdict = verdict}};
    Packaged packaged(sandbox_, stop_, problem);
    const auto study = study_for_timing(packaged, exported);
    const auto listed = listed_trials(problem, settings);
    const bool takes_one_at_a_time = takes_one_process(verification);
    const DeviceLock lock(sandbox_, problem, stop_);
    std::vector<Baseline> by_size;
    for (const auto& trials : listed) {
        const auto library = kernel.library_for(trials.call());

        auto& baseline = by_size.emplace_back(blank);
        baseline.sizes = call_sizes(trials.call());
        baseline.is_frozen = prepares_weights(problem, library);
        time_undisturbed(verification, [&] {
            Field field(baseline);
            const auto time_with_kernel = [&] {
                field.enter(kernel_contender(verification, library, trials, false), baseline.kernel_us);
                field.time(verification);
            };
            const auto time_ours = [&] {
                const auto timed = study.and_then([&](const Packaged::Study& found) {
                    return packaged.with_timer(
                        exported, found, library, trials.call(), [&](const Contender& module) {
                            field.enter(module, baseline.module_us.emplace());
                            takes_one_at_a_time ? field.time(verification) : time_with_kernel();
                        });
                });
                baseline.module_note = timed ? study->kernels.front().switched_off : timed.error();
                if (!timed || takes_one_at_a_time) time_with_kernel();
            };
            const auto time_pytorch = [&](const PyTorchTimer& timer) {
                field.enter(timer);
                takes_one_at_a_time ? field.time(verification) : time_ours();
            };
            oracle_.with_timer(trials.call(), compile, others, time_pytorch, torch_device(sandbox_, problem),
                               baseline.is_frozen);
            if (takes_one_at_a_time) time_ours();
        });
    }
    return problem.varying.empty() ? by_size.front()
                                   : mean_over(std::move(by_size), listed_weights(problem.varying));
}

}  // namespace evokernel
