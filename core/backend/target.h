#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/files.h"
#include "core/domain/hardware.h"
#include "core/domain/problem.h"
#include "core/domain/source.h"
#include "core/domain/verdict.h"

namespace evokernel {

class Accelerator;
class Emulator;
class Oracle;
class Tools;
struct Language;

/// How an exported kernel is built and reached on the machine that it lands on.
struct Destination {
    std::string device_type;  ///< as PyTorch names it
    std::string compiler;
    std::string variable;  ///< in which the user may name another compiler
    std::vector<std::string> flags;
    std::vector<std::string> library_flags;  ///< for a shared library
};

/// Kernels whose times are a machine's limits, for the task that they are built for.
struct Probes {
    std::vector<std::string> traffic;  ///< each only reads the inputs and writes the outputs
    std::string arithmetic;
    double flops = 0;  ///< of that one
};

/// How candidates for one kind of device are built and run, and what they may use. This is all that a host
/// needs; how they are written is their `Language`.
struct Target {
    std::string name;
    std::string extension;  ///< of a native file, which also names its language
    LatencyKind latency_kind = LatencyKind::Measured;
    Fit default_fit = Fit::Laptop;
    Hardware hardware;
    std::vector<std::string> compile_flags;
    std::vector<fs::path> include_folders;
    double slowest_flops = 0;  ///< per second, below which a call counts as endless

    /// Allow-lists, whose entries may have shell wildcards.
    std::vector<std::string> headers;
    std::vector<std::string> symbols;
    bool allows_device_assembly = false;
    bool compiler_adds_imports = false;  ///< that cannot be listed, so only those that a source names count

    Destination destination;

    // With neither of these, kernels run on this machine's processors.
    const Emulator* emulator = nullptr;
    const Accelerator* accelerator = nullptr;

    Probes (*probes)() = nullptr;

    /// Takes an operator project through the first two gates, to a library like a native file's. Without an
    /// oracle it is not wired to the task, and there is no library. Throws as core/backend/failures.h says.
    std::optional<fs::path> (*build_project)(const Tools& tools, Oracle* oracle, const Problem& problem,
                                             const OperatorProject& project, Verdict& verdict) = nullptr;

    std::string candidate_file() const { return "kernel" + extension; }
    bool runs_on_processors() const { return emulator == nullptr && accelerator == nullptr; }

    /// The target that emulates this one, and the one that this emulates; null if there is none.
    const Target* emulated() const;
    const Target* real() const;
};

/// Throws InputError, listing the targets, if there is none of that name.
const Target& find_target(std::string_view name);
std::vector<std::string> target_names();

/// Adds one that is not in backends.h, before any other thread runs.
void add_target(Target target);

/// The hardware that the problem was loaded on, the chip that it names, or else its target's usual. Throws
/// InputError if there is no such chip.
Hardware hardware_for(const Problem& problem);

/// The microseconds that so much traffic and arithmetic need at an emulated chip's peaks. Nothing for another
/// target.
std::optional<double> modelled_bound(const Problem& problem, double bytes, double product_flops);

/// What an export of a kernel for `problem` is compiled with.
std::vector<std::string> export_flags(const Problem& problem);

/// Whether `chip` is another spelling of the problem's.
bool is_same_chip(const Problem& problem, std::string_view chip);

/// The words of resources/allowed/NAME.txt, which is never read from the user's own resources.
std::vector<std::string> allow_list(const std::string& name);

}  // namespace evokernel
