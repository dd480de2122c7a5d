#pragma once

#include "core/domain/verdict.h"
#include "core/verify/device_line.h"

namespace evokernel {

/// What an emulated device said during one call, with its sites turned into source lines.
struct DeviceReport {
    Profile profile;  ///< its parts have no names yet, or are launches, named by their places
    std::vector<Finding> findings;
    std::vector<PrintedLine> printed;
    std::optional<std::string> lacking;  ///< what the kernel needed and the emulator does not have

    static DeviceReport read(const std::vector<DeviceLine>& said, SourceLines& lines);
};

/// "kernel.cpp:12: what happened. What to do [rule]".
std::string describe(const Finding& finding);

/// A device often lets some of the emulator's warnings pass, and so does the paper's check. They are faults
/// all the same: this marks the first of them as one, and throws Rejection.
void reject_lucky_faults(std::vector<Finding>& findings);

/// Adds each finding once. Warnings join the verdict's warnings, and explain a failed check of correctness.
void record_findings(const std::vector<Finding>& findings, Verdict& verdict);

}  // namespace evokernel
