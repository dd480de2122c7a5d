#include "core/worker/station.h"

#include <nlohmann/json.hpp>

#include "core/verify/on_device.h"
#include "core/verify/static_gates.h"

namespace evokernel {
namespace {

// What the emulator runs whole in a few seconds.
constexpr std::int64_t kMostEmulatedBytes = 64 << 20;
constexpr double kMostEmulatedFlops = 2e9;

/// The emulator's slowness says nothing of the device.
bool is_decisive(const Verdict& emulated) {
    return emulated.outcome() == Outcome::Infeasible && !contains(emulated.feedback(), "time-out");
}

/// The processors are a device too, for which several workers may compete.
std::optional<DeviceLock> lock_processors(const Problem& problem, const std::stop_token& stop) {
    return problem.target == "cpu" ? std::optional<DeviceLock>(std::in_place, "cpu", stop) : std::nullopt;
}

}  // namespace

Station::Station(const Options& options, Verifier::Progress progress, const std::stop_token& stop)
    : options_(options),
      progress_(std::move(progress)),
      stop_(stop),
      sandbox_(Sandbox::detect(options.allow_no_sandbox)),
      oracle_(sandbox_, stop),
      verifier_(sandbox_, oracle_, stop) {}

Json Station::carry_out(const Json& order) {
    const auto problem = decode<Problem>(order.at("problem"));
    const std::string wanted = order.at("device");
    if (const auto here = hardware_of(problem); here && !wanted.empty() && here->name != wanted) {
        throw EnvironmentError(
            "it has {}, and {} is timed on {}. Latencies from different hardware are never mixed, so use "
            "that hardware or another workspace",
            here->name, problem.label(), wanted);
    }
    if (order.at("action") == "load") return encode(load(problem.task, options_in(order)));
    const auto source = Source::from_text(order.at("source"));
    const auto settings = decode<CheckSettings>(order.at("settings"));
    if (order.at("action") == "compare") {
        std::vector<TaskSource> others;
        for (const auto& other : order.at("others")) others.push_back(decode<TaskSource>(other));
        return encode(compare(problem, source, settings, order.at("compile"), others));
    }
    return encode(verify(problem, source, settings, rival_in(order),
                         parse_name<Emulation>(order.at("emulation").get<std::string>())));
}

/// Nothing for an emulated target, which is the same everywhere, or for a device that is missing.
std::optional<Hardware> Station::hardware_of(const Problem& problem) const {
    const auto& target = find_target(problem.target);
    if (target.latency_kind == LatencyKind::Modelled) return std::nullopt;
    if (target.accelerator == nullptr) return target.hardware;
    const auto card = target.accelerator->card(sandbox_);
    if (!card && options_.needs_device) throw EnvironmentError("{}", card.error().text());
    return card ? std::optional(card->hardware) : std::nullopt;
}

Problem Station::load(const TaskSource& task, const TaskOptions& options) {
    progress_("loading it with PyTorch");
    auto problem = oracle_.load(task, options);
    problem.hardware = hardware_of(problem);
    return problem;
}

Verdict Station::verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                        const std::optional<Rival>& rival, Emulation emulation) {
    Verdict emulated;
    if (emulation != Emulation::None && problem.target == "ascend")
        emulated = emulate(problem, source, settings);
    if (emulation == Emulation::Screen && is_decisive(emulated)) {
        emulated.warnings.emplace_back(
            "this verdict is the emulator's; the candidate did not reach the device");
        return emulated;
    }
    const auto lock = lock_processors(problem, stop_);
    auto verdict = verifier_.verify(problem, source, settings, rival, progress_);
    verdict.modelled = emulated.latency;
    if (verdict.latency)
        verdict.latency->machine.clear();  // hosts with the same hardware stand in for each other
    return verdict;
}

/// At the problem's own sizes, which a kernel may rely on. Where they are too large to run whole, a sample of
/// its blocks still shows most faults other than a wrong result.
Verdict Station::emulate(const Problem& on_device, const Source& source, const CheckSettings& settings) {
    progress_("emulating");
    auto problem = on_device;
    if (const auto hardware = hardware_of(problem))
        problem.chip = hardware->name.substr(0, hardware->name.find('-'));
    problem.target = "ascend-emu";
    problem.hardware.reset();
    if (problem.bytes() <= kMostEmulatedBytes && problem.flops <= kMostEmulatedFlops)
        return verifier_.verify(problem, source, settings, std::nullopt);

    Verdict verdict{.settings = settings, .sandbox = std::string(name_of(sandbox_.isolation()))};
    const auto library = pass_static_gates(Toolchain(sandbox_, stop_), &oracle_, problem, source, verdict);
    try {
        if (library && problem.varying.empty())
            verdict.latency = estimate_latency(sandbox_, stop_, problem, *library);
    } catch (const NotEmulated& missing) {
        verdict.correctness.message = missing.what();
    } catch (const Rejection& rejection) {
        verdict.correctness = {GateStatus::Failed, rejection.what()};
    }
    return verdict;
}

Baseline Station::compare(const Problem& problem, const Source& source, const CheckSettings& settings,
                          bool compile, const std::vector<TaskSource>& others) {
    progress_("timing against PyTorch");
    const auto lock = lock_processors(problem, stop_);
    return verifier_.compare_with_pytorch(problem, source, settings, compile, others);
}

}  // namespace evokernel
