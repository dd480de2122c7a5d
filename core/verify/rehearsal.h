#pragma once

#include "core/domain/source.h"
#include "core/domain/verdict.h"
#include "core/task/oracle.h"

namespace evokernel {

/// Finds the faults that shrinking a task hides, such as a row that outgrows the unified buffer. A candidate
/// that passed at smaller sizes is built for the written ones, and a sample of its blocks runs on zeros.
class Rehearsal {
public:
    Rehearsal(const Sandbox& sandbox, const std::stop_token& stop);

    /// A fault overturns `verdict`. A rehearsal that cannot be finished adds a warning to it.
    void run(const TaskSource& task, TaskOptions options, const Source& source, Verdict& verdict);

private:
    std::optional<std::string> first_fault(const Problem& problem, const Source& source,
                                           const CheckSettings& settings);

    const Sandbox& sandbox_;
    std::stop_token stop_;
    Oracle oracle_;
};

}  // namespace evokernel
