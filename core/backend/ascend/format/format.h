#pragma once

#include "core/backend/ascend/project/layout.h"
#include "core/backend/language/blanks.h"
#include "core/backend/target.h"

// Ascend's ProjectFormat: msopgen's layout, and the paper's six Python strings.
namespace evokernel {

std::optional<OperatorProject> read_project(const fs::path& path);
std::optional<OperatorProject> six_string_project(std::string_view text);
std::string departure_from_project(const Source& original, const Source& changed);
ProjectFiles project_export(const OperatorProject& project, const std::string& script, Blanks blanks);

/// The project's own headers are pasted in where they are included.
std::string six_string_text(const OperatorProject& project);

/// An operator has one kernel, so the file's kernels become its steps, and the binding calls it once for each
/// launch that `run` makes. At fixed sizes the launches are recorded, and otherwise planned in each call.
ProjectFiles project_from_native(const Tools& tools, const Problem& problem, const std::string& source);

}  // namespace evokernel
