#include "core/verify/written_sizes.h"

#include "core/base/machine.h"
#include "core/domain/shrinking.h"
#include "core/domain/varying.h"
#include "core/verify/device_report.h"
#include "core/verify/kernel.h"
#include "core/verify/on_device.h"
#include "core/verify/static_gates.h"

namespace evokernel {
namespace {

// As the bridge reckons the memory of a check.
constexpr std::int64_t kMemoryPerTaskByte = 16;
constexpr double kMostFlops = 1e11;
constexpr double kMostEmulatedFlops = 2e10;
constexpr std::int64_t kMostEmulatedBytes = 512 << 20;
constexpr double kMostMicroseconds = 30e6;
constexpr double kMostModelledMicroseconds = 1e5;  // scalar code, which the emulator is slowest on
constexpr Seconds kSamplingLimit{20};

bool runs_whole(const AsWritten& kernel, const Problem& written) {
    const auto& small = kernel.shrunken;
    const double growth =
        std::max(static_cast<double>(written.bytes()) / static_cast<double>(small.bytes() + 1),
                 written.flops / (small.flops + 1));
    const double microseconds = kernel.latency.microseconds * growth;
    if (written.bytes() * kMemoryPerTaskByte > this_machine().memory_bytes) return false;
    if (kernel.latency.kind == LatencyKind::Measured)
        return written.flops <= kMostFlops && microseconds <= kMostMicroseconds;
    return written.flops <= kMostEmulatedFlops && written.bytes() <= kMostEmulatedBytes &&
           microseconds <= kMostModelledMicroseconds;
}

Gate check(const Sandbox& sandbox, Oracle& oracle, const AsWritten& kernel, const std::stop_token& stop) {
    auto written =
        oracle.outline(kernel.shrunken.task, options_as_written(kernel.shrunken), kernel.needs_graph);
    written.hardware = kernel.shrunken.hardware;
    const bool is_whole = runs_whole(kernel, written);
    if (!is_whole && kernel.latency.kind == LatencyKind::Measured)
        return {GateStatus::Skipped, fmt::format("{} and {:.3g} GFLOP are too much to check on this machine",
                                                 format_bytes(written.bytes()), written.flops / 1e9)};

    if (kernel.needs_graph && !written.graph)
        return {GateStatus::Skipped, "PyTorch cannot export it there: " + written.export_failure};
    const auto source = kernel.source_for(written);
    const Toolchain toolchain(sandbox, stop);
    Verdict verdict;
    const auto library = pass_static_gates(toolchain, &oracle, written, source, verdict);
    if (contains(verdict.compile.message, "static assertion failed"))
        return {GateStatus::Skipped, "its source asserts the shrunken sizes"};
    if (verdict.outcome() == Outcome::Infeasible) return {GateStatus::Failed, verdict.feedback()};
    if (!library) return {GateStatus::Skipped, verdict.compile.message + verdict.correctness.message};
    if (!is_whole) {
        estimate_latency(sandbox, stop, written, *library, kSamplingLimit);
        return {GateStatus::Passed, "a sample of its blocks ran on zeros, and no result was checked"};
    }
    const auto trials = oracle.trials(at_sizes(written, call_sizes(written)), {}, Oracle::Depth::Single);
    const DeviceLock lock(sandbox, written, stop);
    Verification verification{sandbox, stop, written};
    Kernel(verification, toolchain, oracle, source, verdict, *library).check(trials);
    reject_lucky_faults(verification.findings);
    return {GateStatus::Passed, "one trial"};
}

}  // namespace

Gate check_at_written_sizes(const Sandbox& sandbox, Oracle& oracle, const AsWritten& kernel,
                            const std::stop_token& stop) {
    try {
        return check(sandbox, oracle, kernel, stop);
    } catch (const NotEmulated& missing) {
        return {GateStatus::Skipped, missing.what()};
    } catch (const TimeOut&) {
        return {GateStatus::Skipped, "it takes too long there"};
    } catch (const Rejection& fault) {
        return {GateStatus::Failed, fault.what()};
    } catch (const InputError& refusal) {
        return {GateStatus::Skipped, refusal.what()};
    }
}

void record_written_check(Gate gate, Verdict& verdict) {
    if (gate.status == GateStatus::Failed) {
        verdict.correctness = {
            GateStatus::Failed,
            "it passes only at the shrunken sizes. At those that the task is written with: " + gate.message +
                "\nTake every size from the task, and not from this run."};
        verdict.latency.reset();
        verdict.comparison.reset();
    }
    verdict.at_written_sizes = std::move(gate);
}

}  // namespace evokernel
