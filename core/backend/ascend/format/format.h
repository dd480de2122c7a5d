#pragma once

#include "core/backend/ascend/project/layout.h"
#include "core/backend/language/project_format.h"

namespace evokernel {

/// msopgen's layout, with op_host and op_kernel, and the paper's six Python strings.
const ProjectFormat& ascend_projects();

// Its parts, as ProjectFormat describes them, with a file for each.

std::optional<OperatorProject> read_project(const fs::path& path);
std::optional<OperatorProject> six_string_project(std::string_view text);
std::string departure_from_project(const Source& original, const Source& changed);

/// The project's own headers are pasted in where they are included.
std::string six_string_text(const ProjectLayout& layout);

/// The name in the project's first OP_ADD.
std::string operator_type_of(const ProjectLayout& layout);

/// The JSON file that msopgen starts from; empty if the project has none.
std::string description_file_of(const ProjectLayout& layout);

/// An operator has one kernel, so the file's kernels become its steps, and the binding calls it once for each
/// launch that `run` makes.
ProjectFiles project_from_native(const Tools& tools, const Problem& problem, const std::string& source);

}  // namespace evokernel
