#pragma once

#include <vector>

#include "core/base/files.h"
#include "core/domain/attempt.h"
#include "core/domain/problem.h"

namespace evokernel {

enum class ExportForm { Torch, Source, AscendProject };
constexpr auto enum_names(ExportForm) { return std::array{"torch", "source", "ascend-project"}; }

using ExportFiles = std::map<std::string, std::string>;  ///< relative path to text

/// A feasible kernel as it leaves the workbench.
struct ExportedKernel {
    Problem problem;
    Attempt attempt;  ///< with the source that is written out, and that source's verdict
    std::optional<Baseline> baseline;
    std::vector<std::string> notes;  ///< what was done to it since the attempt, a sentence each
    std::string six_strings;         ///< an operator project as one file, if that passed too
};

/// Why an attempt cannot take a form; empty if it can.
std::string export_obstacle(const Problem& problem, const Attempt& attempt, ExportForm form);

/// The forms that an attempt can take.
std::vector<ExportForm> export_forms(const Problem& problem, const Attempt& attempt);

/// Its commit, its check and what timed it, a line each.
std::vector<std::string> provenance(const ExportedKernel& kernel);

/// Returns the files. Throws InputError, and writes nothing, if one of them would replace a file that no
/// export wrote.
std::vector<fs::path> write_export(ExportFiles files, const fs::path& folder);

}  // namespace evokernel
