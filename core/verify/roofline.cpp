#include "core/verify/roofline.h"

#include <sstream>

#include "core/base/hash.h"
#include "core/base/machine.h"
#include "core/base/paths.h"
#include "core/domain/varying.h"
#include "core/verify/on_device.h"
#include "core/verify/timing.h"

namespace evokernel {
namespace {

constexpr std::size_t kProbeCalls = 9;
constexpr std::chrono::seconds kPauseWhenBusy{60};
constexpr double kLeastLimitingShare = 0.3;

}  // namespace

Profile Roofline::profile_at(double microseconds) const {
    Profile profile{.shares = {{"memory", memory_us / microseconds}, {"compute", compute_us / microseconds}}};
    if (!knows_compute) profile.shares.erase("compute");
    if (!knows_compute && memory_us / microseconds < kLeastLimitingShare) {
        profile.bottleneck = "unknown";
        profile.diagnosis = "Memory traffic is not the limit.";
    } else if (floor_us() / microseconds < kLeastLimitingShare) {
        profile.bottleneck = "scalar";
        profile.diagnosis =
            "It is far from both limits. Look for scalar code, idle cores, or extra passes and arithmetic.";
    } else if (memory_us > compute_us) {
        profile.bottleneck = "memory";
        profile.diagnosis =
            "Memory traffic is the nearer limit. Touch each tensor once, and keep the loads streaming.";
    } else {
        profile.bottleneck = "compute";
        profile.diagnosis =
            "Arithmetic is the nearer limit. Keep the multiply-add units fed from registers and the cache.";
    }
    return profile;
}

Roofline measure_roofline(Verification& verification, const Toolchain& toolchain, const Trials& trials) {
    // A probe is built for one call's sizes.
    auto problem = trials.call();
    const auto sizes = format_sizes(call_sizes(problem));
    problem.varying.clear();
    for (auto* tensors : {&problem.inputs, &problem.outputs}) {
        for (auto& tensor : *tensors) tensor.formulas.clear();
    }
    const auto& target = find_target(problem.target);
    if (target.probes == nullptr) {
        const auto card = card_for(verification.sandbox, problem);
        const double peak = (card ? card->hardware : target.hardware).memory_bytes_per_second;
        return {.memory_us = peak > 0 ? static_cast<double>(problem.bytes()) / peak * 1e6 : 0,
                .knows_compute = false};
    }
    const auto fastest = [&](const std::string& probe) {
        const auto library = toolchain.build(problem, probe);
        if (!library) throw EnvironmentError("the roofline probe does not compile:\n{}", library.error());
        const TimingLock lock(verification);
        const auto samples =
            take_turns({kernel_contender(verification, *library, trials, false)},
                       [](const Samples& so_far, Seconds) { return so_far[0].size() >= kProbeCalls; });
        return std::ranges::min(samples[0]);
    };

    const FolderCache cache("rooflines", 1 << 20);
    const auto key = content_hash({problem.id + sizes, this_machine().identity});
    Roofline roofline;
    if (const auto folder = cache.find(key)) {
        std::istringstream(read_file(*folder / "roofline")) >> roofline.memory_us >> roofline.compute_us;
        return roofline;
    }
    // On a machine that is too busy for the probes, each kernel would otherwise wait for them in vain.
    thread_local std::chrono::steady_clock::time_point next_try;
    if (std::chrono::steady_clock::now() < next_try) throw Disturbed("the machine was busy a moment ago");
    next_try = std::chrono::steady_clock::now() + kPauseWhenBusy;
    const auto probes = target.probes();
    roofline.memory_us = std::numeric_limits<double>::max();
    for (const auto& probe : probes.traffic)
        roofline.memory_us = std::min(roofline.memory_us, fastest(probe));
    roofline.compute_us = problem.flops / probes.flops * fastest(probes.arithmetic);
    next_try = {};
    const TemporaryFolder folder(paths::scratch());
    write_file(folder.path() / "roofline", fmt::format("{} {}\n", roofline.memory_us, roofline.compute_us));
    cache.adopt(key, folder.path());
    return roofline;
}

}  // namespace evokernel
