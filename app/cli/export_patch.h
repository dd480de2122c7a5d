#pragma once

#include "app/cli/arguments.h"
#include "core/export/exporting.h"

namespace evokernel::cli {

constexpr auto kPatchForm = "patch";

/// `export --as patch`: from the user's own kernel in `record` to `chosen`, or else to the fastest of its
/// kind. Throws FailedOnExport.
ExitStatus export_as_patch(const Arguments& arguments, const ProblemRecord& record, const Attempt* chosen,
                           ExportOptions options);

}  // namespace evokernel::cli
