#pragma once

#include "app/cli/output.h"
#include "core/export/exporting.h"

namespace evokernel::cli {

constexpr auto kPatchForm = "patch";

struct ExportResult {
    Json object;
    std::string text;
};

/// Exports `chosen`, or else the best of `record`, in `form`, which may be a patch. Throws FailedOnExport if
/// there is nothing that passes.
ExportResult export_kernel(const ProblemRecord& record, const Attempt* chosen, const std::string& form,
                           ExportOptions options, const ExportProgress& progress,
                           const std::stop_token& stop);

}  // namespace evokernel::cli
