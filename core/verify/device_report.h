#pragma once

#include "core/domain/verdict.h"
#include "core/verify/source_lines.h"

namespace evokernel {

/// What an emulated device said during one call, with its sites turned into source lines.
struct DeviceReport {
    Profile profile;
    std::vector<Finding> findings;
    std::optional<std::string> lacking;  ///< what the kernel needed and the emulator does not have

    /// Whether a line on the runner's channel is the device's.
    static bool owns(std::string_view line) { return line.ends_with('\t'); }
    static DeviceReport read(const std::vector<std::string>& said, SourceLines& lines);
};

/// "kernel.cpp:12: what happened. What to do [rule]".
std::string describe(const Finding& finding);

/// Adds each finding once. Warnings join the verdict's warnings, and explain a failed check of correctness.
void record_findings(const std::vector<Finding>& findings, Verdict& verdict);

}  // namespace evokernel
