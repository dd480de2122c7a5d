#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/domain/hardware.h"
#include "core/domain/problem.h"
#include "core/domain/verdict.h"

namespace evokernel {

class Accelerator;

/// How candidates for one kind of device are built and run, and what they may use.
struct Target {
    std::string name;
    std::string extension;
    LatencyKind latency_kind = LatencyKind::Measured;
    Fit default_fit = Fit::Laptop;
    Hardware hardware;

    std::vector<std::string> compile_flags;
    std::vector<fs::path> include_folders;
    std::function<std::string(const std::string&)> to_cpp = [](const std::string& source) { return source; };
    fs::path device_library;   ///< an emulator, if kernels do not run on this machine itself
    double slowest_flops = 0;  ///< per second, below which a call counts as endless

    /// Allow-lists, whose entries may have shell wildcards.
    std::vector<std::string> headers;
    std::vector<std::string> symbols;

    /// Real names of the device's API that its emulator lacks. Using one gives no verdict.
    std::vector<std::string> not_emulated;

    /// What an operator project's kernel may include as well; empty if the target takes no projects.
    std::vector<std::string> project_headers;

    const Accelerator* accelerator = nullptr;  ///< if kernels run on a real GPU or NPU

    std::string candidate_file() const { return "kernel" + extension; }
};

/// Throws InputError, listing the targets, if there is none of that name.
const Target& find_target(std::string_view name);
std::vector<std::string> target_names();

/// The hardware that the problem was loaded on, the chip that it names, or else its target's usual. Throws
/// InputError if there is no such chip.
Hardware hardware_for(const Problem& problem);

Target cpu_target();
Target ascend_emu_target();
Target ascend_target();
Target cuda_target();

}  // namespace evokernel
