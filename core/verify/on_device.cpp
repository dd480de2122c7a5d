#include "core/verify/on_device.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/backend/target.h"
#include "core/base/environment.h"
#include "core/base/machine.h"
#include "core/base/paths.h"
#include "core/verify/preparer.h"
#include "core/verify/statistics.h"

namespace evokernel {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kIdlePercent = 5;
/// A monitor reports the load of the last second or so, which may be our own.
constexpr Seconds kSettling{1.2};
constexpr int kLooksWhileSettling = 6;
constexpr Seconds kUsualPatience{300};
constexpr auto kWholeCall = "whole call (us)";

Descriptor lock_file(const std::string& device, const std::stop_token& stop, Seconds limit = Seconds::max()) {
    const auto start = Clock::now();
    const auto path = fmt::format("/tmp/evokernel-{}.lock", identifier_from(device));
    // Another user's file may be opened, but not with O_CREAT.
    constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    constexpr mode_t kForAll = S_IRUSR | S_IRGRP | S_IROTH;
    Descriptor file(open(path.c_str(), kFlags));
    if (!file) file = Descriptor(open(path.c_str(), kFlags | O_CREAT, kForAll));
    if (!file) throw_system_error("open " + path);
    fchmod(file.get(), kForAll);  // whatever the umask
    while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR) throw_system_error("lock " + path);
        if (Clock::now() - start > limit) throw Disturbed("another run on this machine is still timing");
        pause_for(Seconds(0.05), stop);
    }
    return file;
}

Seconds patience() {
    const auto seconds = environment_variable("EVOKERNEL_BUSY_SECONDS");
    return seconds.empty() ? kUsualPatience : Seconds(std::strtod(seconds.c_str(), nullptr));
}

std::optional<double> whole_call_us(Verification& verification, const fs::path& library,
                                    const Trials& trials) {
    KernelProcess process(verification, library);
    process.warm_up(trials.all().back());
    std::vector<double> microseconds;
    for (const auto& trial : trials.all()) {
        if (!trial.typical) continue;
        const auto figures = process.call(trial).profile.figures;
        if (figures.contains(kWholeCall)) microseconds.push_back(figures.at(kWholeCall));
    }
    return microseconds.empty() ? std::nullopt : std::optional(estimate(microseconds).median);
}

/// Prepared weights are zeros like the other inputs, so that the profile has no launch of `prepare`.
Words one_call(const Toolkit& toolkit, const Verification& verification, const fs::path& library) {
    auto problem = verification.problem;
    if (const auto preparation = preparation_of(verification, library))
        problem.inputs.push_back({.dtype = DType::UInt8, .shape = {preparation->bytes}});
    Words words{paths::helper("evokernel-device-call"), toolkit.runtime, library,
                std::to_string(problem.varying.size()), std::to_string(problem.inputs.size())};
    for (const auto& size : problem.varying) words.push_back(std::to_string(size.values.back()));
    for (const auto* tensors : {&problem.inputs, &problem.outputs}) {
        for (const auto& tensor : *tensors) words.push_back(std::to_string(tensor.bytes()));
    }
    return words;
}

}  // namespace

std::optional<Card> card_for(const Sandbox& sandbox, const Problem& problem) {
    const auto* accelerator = find_target(problem.target).accelerator;
    if (accelerator == nullptr) return std::nullopt;
    auto card = accelerator->card(sandbox);
    if (!card) throw Unavailable("not run: {}", card.error().text());
    return *std::move(card);
}

std::string why_not_run(const Sandbox& sandbox, const Problem& problem) {
    try {
        card_for(sandbox, problem);
        return "";
    } catch (const Unavailable& lack) {
        return lack.what();
    }
}

bool takes_one_process(const Verification& verification) {
    const auto card = card_for(verification.sandbox, verification.problem);
    return card && !card->is_shared;
}

std::string device_name(const Sandbox& sandbox, const Problem& problem) {
    if (const auto card = card_for(sandbox, problem)) return card->hardware.name;
    return hardware_for({.target = problem.target, .chip = problem.chip}).name;
}

Job on_device(const Sandbox& sandbox, const Problem& problem, const fs::path& library, Job job) {
    const auto card = card_for(sandbox, problem);
    if (!card) return job;
    find_target(problem.target).accelerator->show_beside(library, job);
    job.memory_bytes = this_machine().memory_bytes;  // drivers map the device's memory here
    return card->grant.given_to(std::move(job));
}

DeviceLock::DeviceLock(const std::string& device, const std::stop_token& stop)
    : file_(lock_file(device, stop)) {}

DeviceLock::DeviceLock(const Sandbox& sandbox, const Problem& problem, const std::stop_token& stop) {
    if (const auto card = card_for(sandbox, problem))
        file_ = lock_file(problem.target + "-" + card->id, stop);
}

TimingLock::TimingLock(const Verification& verification) {
    if (find_target(verification.problem.target).accelerator == nullptr)
        file_ = lock_file("timing", verification.stop, patience());
}

void time_undisturbed(const Verification& verification, const std::function<void()>& time) {
    const auto card = card_for(verification.sandbox, verification.problem);
    if (!card) return time();
    const auto settled_load = [&, &accelerator = *find_target(verification.problem.target).accelerator] {
        auto load = accelerator.load(*card, verification.stop);
        for (int look = 0; look < kLooksWhileSettling && load.percent > kIdlePercent; ++look) {
            pause_for(kSettling / kLooksWhileSettling, verification.stop);
            load = accelerator.load(*card, verification.stop);
        }
        return load;
    };
    const auto deadline = Clock::now() + patience();
    auto before = settled_load();
    do {
        const bool is_idle = before.percent <= kIdlePercent;
        if (is_idle) time();
        auto after = settled_load();
        if (is_idle && after.percent <= kIdlePercent && after.processes == before.processes) return;
        before = std::move(after);
    } while (Clock::now() < deadline);
    throw EnvironmentError(
        "{} (device {}) stayed busy with other work for {:.0f} s, so no time from it can be trusted",
        card->hardware.name, card->id, patience().count());
}

void profile_on_device(Verification& verification, const Tools& tools, const fs::path& library,
                       const Trials& trials, Latency& latency) {
    const auto& problem = verification.problem;
    const auto card = card_for(verification.sandbox, problem);
    if (!card) return;
    if (card->times_whole_call) latency.whole_call_us = whole_call_us(verification, library, trials);

    const auto& accelerator = *find_target(problem.target).accelerator;
    const TemporaryFolder folder(paths::scratch());
    const auto home = folder.path().string();
    const Job job{.command = {one_call(*accelerator.toolkit(), verification, library),
                              {"HOME=" + home, "TMPDIR=" + home},
                              home},
                  .readable = {library},
                  .writable = {home},
                  .file_bytes = this_machine().memory_bytes};
    auto profile = accelerator.profile(tools, on_device(verification.sandbox, problem, library, job), *card,
                                       static_cast<double>(problem.bytes()));
    if (profile)
        latency.profile = *std::move(profile);
    else
        latency.profile.diagnosis += fmt::format(" There is no profile: {}.", printable(profile.error()));
}

}  // namespace evokernel
