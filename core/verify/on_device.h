#pragma once

#include "core/backend/accelerator.h"
#include "core/verify/kernel_process.h"

// What a verification does differently on a real GPU or NPU. For other targets, all of it does nothing.
namespace evokernel {

/// The device that would run `problem`; nothing for a target without one. Throws Unavailable if it is
/// missing.
std::optional<Card> card_for(const Sandbox& sandbox, const Problem& problem);

/// Why `problem` cannot be run on this machine, or nothing.
std::string why_not_run(const Sandbox& sandbox, const Problem& problem);

/// Whether the device lets in only one of our processes at a time.
bool takes_one_process(const Verification& verification);

/// What latencies measured here are measured on.
std::string device_name(const Sandbox& sandbox, const Problem& problem);

/// Lets the runner's job use the device, and the operators that were installed beside `library`.
Job on_device(const Sandbox& sandbox, const Problem& problem, const fs::path& library, Job job);

/// Keeps every other verification on this machine, whoever's it is, off one device.
class DeviceLock {
public:
    DeviceLock(const std::string& device, const std::stop_token& stop);
    DeviceLock(const Sandbox& sandbox, const Problem& problem, const std::stop_token& stop);

private:
    Descriptor file_;
};

/// Keeps every other run on this machine, whoever's it is, from timing on the processors meanwhile. Throws
/// Disturbed if another holds it for too long.
class TimingLock {
public:
    explicit TimingLock(const Verification& verification);

private:
    Descriptor file_;
};

/// Waits until nobody else is using the device, and calls `time`; again, if somebody was by the end. Throws
/// EnvironmentError if the device stays busy.
void time_undisturbed(const Verification& verification, const std::function<void()>& time);

/// Adds the whole call's time and the vendor profiler's findings to a measured latency.
void profile_on_device(Verification& verification, const Tools& tools, const fs::path& library,
                       const Trials& trials, Latency& latency);

}  // namespace evokernel
