#pragma once

#include <functional>

#include "core/domain/source.h"
#include "core/domain/verdict.h"
#include "core/task/oracle.h"

namespace evokernel {

/// A kernel that passed at shrunken sizes, for the task as it is written.
struct AsWritten {
    const Problem& shrunken;
    const Latency& latency;  ///< at those sizes
    bool needs_graph = false;
    std::function<Source(const Problem&)> source_for;
};

/// Finds the faults that shrinking hides, with one strict trial. What is too large for that has a sample of
/// its blocks run on an emulator, and is skipped elsewhere, with the reason.
Gate check_at_written_sizes(const Sandbox& sandbox, Oracle& oracle, const AsWritten& kernel,
                            const std::stop_token& stop);

/// Adds the result of that check to a feasible verdict, which a failure overturns.
void record_written_check(Gate gate, Verdict& verdict);

}  // namespace evokernel
