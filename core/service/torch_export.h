#pragma once

#include "core/service/delivery.h"

namespace evokernel {

/// The package of a prepared kernel, imported and checked if this machine can run it. Where the model's two
/// modes differ, `kernel` gains one for evaluation, or a note that says why not. Throws FailedOnExport.
ExportFiles checked_package(ExportedKernel& kernel, const ProblemRecord& record, const ExportOptions& options,
                            const ExportProgress& progress, const std::stop_token& stop);

}  // namespace evokernel
