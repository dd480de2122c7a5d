#pragma once

#include "core/backend/ascend/project/layout.h"

namespace evokernel {

/// The name in the project's first OP_ADD.
std::string operator_type_of(const ProjectLayout& layout);

/// The JSON file that msopgen starts from; empty if the project has none.
std::string description_file_of(const ProjectLayout& layout);

/// The project as the paper's six Python strings. Its own headers are pasted in where they are included.
std::string six_string_text(const ProjectLayout& layout);

}  // namespace evokernel
