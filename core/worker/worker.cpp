#include "core/worker/worker.h"

namespace evokernel {
namespace {

// What the emulator runs whole in a few seconds.
constexpr std::int64_t kMostEmulatedBytes = 64 << 20;
constexpr double kMostEmulatedFlops = 2e9;

}  // namespace

Worker::Worker(const Options& options, const std::stop_token& stop)
    : options_(options),
      stop_(stop),
      sandbox_(Sandbox::detect(options.allow_no_sandbox)),
      oracle_(sandbox_, stop, options.effort),
      verifier_(sandbox_, oracle_, stop) {}

/// What a pool must know of this machine. Nothing for an emulated target, which is the same everywhere, or
/// for a device that is missing.
std::optional<Hardware> Worker::hardware_for(const Order& order) const {
    const auto& target = find_target(order.problem.target);
    if (!options_.is_pooled || target.emulator != nullptr) return std::nullopt;
    auto hardware = target.hardware;
    if (target.accelerator != nullptr) {
        const auto card = target.accelerator->card(sandbox_);
        if (!card && options_.needs_device) throw EnvironmentError("{}", card.error().text());
        if (!card) return std::nullopt;
        hardware = card->hardware;
    }
    if (!order.device.empty() && hardware.name != order.device) {
        throw EnvironmentError(
            "it has {}, and {} is timed on {}. Latencies from different hardware are never mixed, so use "
            "that hardware or another workspace",
            hardware.name, order.problem.label(), order.device);
    }
    return hardware;
}

/// Refuses other hardware. The processors are a device too, for which a pool's workers may compete.
std::optional<DeviceLock> Worker::admit(const Order& order) const {
    if (!hardware_for(order) || !find_target(order.problem.target).runs_on_processors()) return std::nullopt;
    return std::optional<DeviceLock>(std::in_place, "processors", stop_);
}

Problem Worker::load(const Order& order, const Verifier::Progress& progress) {
    const auto hardware = hardware_for(order);
    progress("loading it with PyTorch");
    auto problem = oracle_.load(order.problem.task, order.options());
    problem.hardware = hardware;
    return problem;
}

Problem Worker::outline(const TaskSource& task, const TaskOptions& options) {
    auto problem = oracle_.outline(task, options, true);
    if (const auto* accelerator = find_target(options.target).accelerator) {
        if (const auto card = accelerator->card(sandbox_)) problem.hardware = card->hardware;
    }
    return problem;
}

Verdict Worker::verify(const Order& order, const Verifier::Progress& progress) {
    return try_out(order, progress).verdict;
}

Tried Worker::try_out(const Order& order, const Verifier::Progress& progress) {
    const auto lock = admit(order);
    Verdict emulated;
    if (const auto* target = find_target(order.problem.target).emulated();
        target != nullptr && order.emulation != Emulation::None) {
        progress("emulating");
        emulated = emulate(order, *target);
    }
    // The emulator's slowness says nothing of the device.
    if (order.emulation == Emulation::Screen && emulated.outcome() == Outcome::Infeasible &&
        !emulated.timed_out()) {
        emulated.warnings.emplace_back(
            "this verdict is the emulator's; the candidate did not reach the device");
        return {emulated};
    }
    std::string output;
    auto verdict =
        verifier_.verify(order.problem, order.source, order.settings, order.rival, progress, &output);
    verdict.modelled = emulated.latency;
    // Hosts with the same hardware stand in for each other.
    if (verdict.latency && verdict.latency->kind == LatencyKind::Measured && options_.is_pooled)
        verdict.latency->machine.clear();
    return {std::move(verdict), std::move(output)};
}

/// At the problem's own sizes, which a kernel may rely on. Where they are too large to run whole, a sample of
/// its blocks still shows most faults other than a wrong result.
Verdict Worker::emulate(const Order& order, const Target& emulated) {
    auto problem = order.problem;
    if (const auto card = find_target(problem.target).accelerator->card(sandbox_)) problem.chip = card->chip;
    problem.target = emulated.name;
    problem.hardware.reset();
    if (problem.bytes() <= kMostEmulatedBytes && problem.flops <= kMostEmulatedFlops)
        return verifier_.verify(problem, order.source, order.settings, std::nullopt);
    return verifier_.sample(problem, order.source, order.settings,
                            problem.varying.empty() ? kSampleLimit : Seconds(0));
}

Baseline Worker::compare(const Order& order, const Verifier::Progress& progress) {
    const auto lock = admit(order);
    progress(order.compiles ? "timing against PyTorch eager and torch.compile"
                            : "timing against PyTorch eager");
    return verifier_.compare_with_pytorch(order.problem, order.source, order.settings, order.compiles,
                                          order.others);
}

}  // namespace evokernel
