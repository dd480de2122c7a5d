#pragma once

#include <functional>
#include <stop_token>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/domain/shrinking.h"
#include "core/export/forms.h"
#include "core/records/problem_record.h"

namespace evokernel {

struct ExportOptions {
    ExportForm form = ExportForm::Torch;
    fs::path folder;
    bool as_found = false;   ///< keeps the sizes that `--fit` shrank
    Sizes kept;              ///< sizes that stay as they are, besides those that the user set for the run
    bool falls_back = true;  ///< whether `ModelNew` hands other inputs to the original, or raises an error
    bool allow_no_sandbox = false;
    bool wants_speedup = true;  ///< at the written sizes, if it was found at others
};

struct Exported {
    ExportedKernel kernel;
    fs::path folder;
    std::vector<fs::path> files;

    std::string summary() const;
};

/// What was made of a feasible attempt for export did not pass.
class FailedOnExport : public Error {
public:
    using Error::Error;
};

using ExportProgress = std::function<void(std::string_view)>;

/// The attempt at the task's written sizes, and in the form asked for. Whatever differs from what was
/// recorded is verified again. It touches no workspace.
ExportedKernel prepare_export(const ProblemRecord& record, const Attempt& attempt,
                              const ExportOptions& options, const ExportProgress& progress,
                              const std::stop_token& stop);

/// Prepares the attempt, and writes it into `options.folder`.
Exported export_attempt(const ProblemRecord& record, const Attempt& attempt, const ExportOptions& options,
                        const ExportProgress& progress, const std::stop_token& stop);

}  // namespace evokernel
