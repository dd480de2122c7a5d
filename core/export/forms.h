#pragma once

#include "core/package/exported_kernel.h"

// The forms of an export, and the files of each. docs/export.md describes them.
namespace evokernel {

/// Why an attempt cannot take a form; empty if it can.
std::string export_obstacle(const Problem& problem, const Attempt& attempt, ExportForm form);

/// The forms that an attempt can take.
std::vector<ExportForm> export_forms(const Problem& problem, const Attempt& attempt);

/// Its commit, its check and what timed it, a line each.
std::vector<std::string> provenance(const ExportedKernel& kernel);

/// `study` is the text of `Packaged::Study`.
ExportFiles torch_files(const ExportedKernel& kernel, const std::string& study, bool falls_back);
ExportFiles source_files(const ExportedKernel& kernel);

/// The kernel's source must be a project's text by now.
ExportFiles project_files(const ExportedKernel& kernel);

}  // namespace evokernel
