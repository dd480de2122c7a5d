#pragma once

#include <vector>

#include "core/domain/attempt.h"
#include "core/domain/problem.h"

namespace evokernel {

enum class ExportForm { Torch, Source, Project };
constexpr auto enum_names(ExportForm) { return std::array{"torch", "source", "ascend-project"}; }

/// PyTorch's name for the device that is not an accelerator.
constexpr auto kHostDevice = "cpu";

using ExportFiles = std::map<std::string, std::string>;  ///< relative path to bytes

/// A feasible kernel as it leaves the workbench.
struct ExportedKernel {
    Problem problem;
    Attempt attempt;  ///< with the source that is written out, and that source's verdict
    std::optional<Baseline> baseline;
    std::vector<std::string> notes;          ///< what was done to it since the attempt, a sentence each
    std::string six_strings;                 ///< an operator project as one file, if that passed too
    std::vector<ExportedKernel> evaluation;  ///< at most one: for the model in that mode, where it differs

    /// A generated kernel may leave at sizes that are too large to run. It then has no latency.
    bool is_checked() const { return attempt.verdict.correctness.status == GateStatus::Passed; }
};

}  // namespace evokernel
