#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/domain/names.h"
#include "core/domain/tensor.h"

namespace evokernel {

enum class Check { Strict, Paper };
constexpr auto enum_names(Check) { return std::array{"strict", "paper"}; }

struct CheckSettings {
    Check check = Check::Strict;
    double tolerance = 1e-2;  ///< atol and rtol of the paper's check

    bool operator==(const CheckSettings&) const = default;
};

enum class GateStatus { Skipped, Passed, Failed };
constexpr auto enum_names(GateStatus) { return std::array{"skipped", "passed", "failed"}; }

struct Gate {
    GateStatus status = GateStatus::Skipped;
    std::string message;
};

enum class Outcome { Undecided, Feasible, Infeasible };
constexpr auto enum_names(Outcome) { return std::array{"undecided", "feasible", "infeasible"}; }

enum class LatencyKind { Measured, Modelled };
constexpr auto enum_names(LatencyKind) { return std::array{"measured", "modelled"}; }

struct SourceLine {
    std::string file;
    int line = 0;

    /// "kernel.cpp:12", or nothing if the line is unknown.
    std::string place() const { return line == 0 ? "" : file + ":" + std::to_string(line); }

    bool operator==(const SourceLine&) const = default;
};

/// A line of a candidate, and then that of each call that led to it.
using CallStack = std::vector<SourceLine>;

/// A stretch of time for which one of a core's pipes was busy.
struct PipeSpan {
    std::string pipe;
    double start_us = 0;
    double end_us = 0;
    std::string place;  ///< "kernel.cpp:12"
};

/// The time of one part of a kernel, taken in place.
struct PartTime {
    std::string name;
    double microseconds = 0;
};

/// Where the time went.
struct Profile {
    std::string bottleneck;                ///< "memory", "compute", "scalar", ...
    std::map<std::string, double> shares;  ///< of the roofline, or of each pipe's time
    double bytes = 0;
    double flops = 0;
    std::string diagnosis;                      ///< the bottleneck and its usual cure, in a sentence
    std::map<std::string, double> line_cycles;  ///< by place
    std::vector<PipeSpan> timeline;             ///< the start of one core's work
    std::map<std::string, double> figures;  ///< a real profiler's other readings, each named with its unit
    std::vector<PartTime> parts;
};

/// The latency at one of the listed values of the sizes that vary.
struct SizeLatency {
    Sizes sizes;
    double microseconds = 0;
    std::string bottleneck;
    double bound_us = 0;           ///< as a latency's
    std::optional<double> weight;  ///< its share of the mean, if the user gave weights
};

/// What a kernel's `prepare` costs each time that the weights change.
struct Preparation {
    double microseconds = 0;  ///< measured or modelled, as the latency beside it is
    std::int64_t bytes = 0;
};

struct Latency {
    double microseconds = 0;  ///< the median
    double low = 0;           ///< its 95% interval
    double high = 0;
    LatencyKind kind = LatencyKind::Measured;
    std::string device;
    int samples = 0;
    Profile profile;

    /// If a size varies, the time above is the geometric mean of these, and the profile is of the last.
    std::vector<SizeLatency> by_size;

    std::optional<double> whole_call_us;  ///< on a real device, with the host's share

    std::string machine;        ///< tells computers of one `device` name apart, or names the cost model
    bool is_disturbed = false;  ///< other work kept delaying the calls, so the times are only upper bounds

    std::optional<Preparation> preparation;  ///< in none of the times above

    /// The least that the task's bytes and arithmetic need there; 0 if that is not known.
    double bound_us = 0;
};

/// Undecided means that the two could not be timed alike: the machine was busy, or was another machine.
enum class Standing { Tie, Faster, Slower, Undecided };
constexpr auto enum_names(Standing) { return std::array{"tie", "faster", "slower", "undecided"}; }

/// A candidate against the best kernel so far, timed side by side.
struct Comparison {
    Standing standing = Standing::Tie;
    double speedup = 1;  ///< the rival's latency over the candidate's
};

/// A rule that a candidate broke, or came close to breaking, at one line.
struct Finding {
    std::string file;
    int line = 0;
    std::string rule;
    std::string message;  ///< with the remedy
    bool is_warning = false;
    CallStack stack;        ///< `line` is the first of these that is not in a generated kernel's helpers
    CallStack other_stack;  ///< of the other side of a race
};

/// A line that a kernel printed or dumped in its first call.
struct PrintedLine {
    SourceLine place;
    std::string core;  ///< on an emulator
    std::string text;
};

enum class AuditStatus { NotRun, Passed, Failed };
constexpr auto enum_names(AuditStatus) { return std::array{"not run", "passed", "failed"}; }

/// A language model's judgement of where a candidate's arithmetic lives.
struct Audit {
    AuditStatus status = AuditStatus::NotRun;
    std::string message;
    std::string model;
};

/// An element of a wrong output. The numbers are text, since they may well be NaN.
struct WrongElement {
    std::string index;
    std::string expected;
    std::string actual;
    std::string error;
};

/// Where an output is wrong, in the first trial that failed.
struct Mismatch {
    std::string trial;
    std::string tensor;
    std::vector<std::int64_t> shape;
    std::int64_t wrong = 0;
    std::vector<WrongElement> worst;  ///< the largest errors first
    std::vector<WrongElement> first;  ///< in the order of memory

    /// The output as rows by its last axis, shrunk. A cell is '.' if it is right, '1' to '9' as more of it is
    /// wrong, 'N' if that is mostly NaN or infinite, and 'U' if it is mostly unwritten.
    std::vector<std::string> map;

    std::vector<std::string> inputs;  ///< what each argument holds behind the first wrong element
};

struct Verdict {
    CheckSettings settings;
    Gate anti_hack;
    Gate compile;
    Gate correctness;
    std::optional<Latency> latency;
    std::optional<Comparison> comparison;
    std::vector<std::string> warnings;
    std::string sandbox;
    std::string failed_part;  ///< of an operator project that did not build: "host", "device" or "binding"
    std::vector<Finding> findings;
    Audit audit;
    std::optional<Mismatch> mismatch;
    std::string host;                 ///< where it was verified; empty for this machine
    std::optional<Latency> modelled;  ///< beside a real device's latency, its emulator's at the same sizes

    bool is_shrunken = false;  ///< the trials ran at smaller sizes than the task's own
    Gate at_written_sizes;     ///< the one check there, which only some shrunken verdicts get

    std::string wrong_part;    ///< the first part whose result is not PyTorch's, where that is known
    std::string failed_trial;  ///< the first that it did not pass, and the sizes that varied there
    Sizes failed_sizes;
    std::vector<PrintedLine> printed;

    Outcome outcome() const;
    bool feasible() const { return outcome() == Outcome::Feasible; }

    /// Feasible, and either the first such kernel or faster than the best.
    bool is_new_best() const {
        return feasible() && (!comparison || comparison->standing == Standing::Faster);
    }

    /// Feasible, but the machine was too busy to time it.
    bool awaits_timing() const { return latency && latency->is_disturbed; }

    /// It failed for want of time, which a faster machine might have had.
    bool timed_out() const;

    /// The failed gate's message.
    std::string feedback() const;
};

/// A user's own baseline, such as a vendor's fused operator.
struct OtherBaseline {
    std::string name;
    std::string hash;                    ///< of its file
    std::optional<double> microseconds;  ///< absent if it failed its check
    std::string failure;
};

/// One kernel against PyTorch, timed side by side.
struct Baseline {
    std::string problem;
    std::string commit;
    double kernel_us = 0;             ///< the bare kernel's, with no Python around it
    std::optional<double> module_us;  ///< a call of the exported `ModelNew`, from Python like its rivals
    std::string module_note;          ///< what was switched off in all the models, or why there is no time
    double eager_us = 0;
    std::optional<double> compiled_us;
    std::string compiled_note;  ///< the vector instructions that torch.compile used, or why it was not timed
    double page_faults = 0;     ///< PyTorch's, per call
    std::string device;
    bool is_complete = false;  ///< torch.compile was tried too
    std::string precision;     ///< what PyTorch computed in, on a device that has a choice
    bool is_frozen =
        false;  ///< the kernel prepares its weights, so the module and torch.compile froze theirs

    std::vector<OtherBaseline> others;
    std::vector<Baseline> by_size;  ///< if a size varies; the times above are then their geometric means
    Sizes sizes;                    ///< of an entry of `by_size`

    /// The fastest baseline's name and time.
    std::pair<std::string, double> fastest() const;
    double fastest_us() const { return fastest().second; }
    double kernel_speedup() const { return fastest_us() / kernel_us; }

    /// What a user of the export gets. Absent where the module was not timed.
    std::optional<double> speedup() const {
        return module_us ? std::optional(fastest_us() / *module_us) : std::nullopt;
    }
};

}  // namespace evokernel
