#pragma once

#include <string>

#include "core/domain/verdict.h"

// A verdict in words, the same in the terminal, the window and a prompt.
namespace evokernel {

/// "feasible under the strict check", and at which sizes if they are not the task's own.
std::string describe_outcome(const Verdict& verdict);

/// "passed at the written sizes: one trial".
std::string describe_written_check(const Gate& gate);

/// "1.53 ms measured", or the gate that failed.
std::string describe_result(const Verdict& verdict);

/// "new best, 1.24x", "tie", "0.80x of the best"; empty if infeasible.
std::string describe_standing(const Verdict& verdict);

/// The latency with its interval and its device.
std::string describe_timing(const Latency& latency);

/// The same, and its profile.
std::string describe_latency(const Latency& latency);

std::string describe_audit(const Audit& audit);
std::string describe_baseline(const Baseline& baseline);

/// "weighted mean of 3 sizes".
std::string describe_mean(const Latency& latency);

}  // namespace evokernel
