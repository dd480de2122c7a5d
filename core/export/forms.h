#pragma once

#include "core/export/export.h"

// The files of each form. docs/export.md describes them.
namespace evokernel {

/// `study` is the text of `Packaged::Study`.
ExportFiles torch_files(const ExportedKernel& kernel, const std::string& study, bool falls_back);
ExportFiles source_files(const ExportedKernel& kernel);

/// The kernel's source must be a project's text by now.
ExportFiles project_files(const ExportedKernel& kernel);

}  // namespace evokernel
