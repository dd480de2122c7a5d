#pragma once

#include "core/export/exporting.h"
#include "core/pool/verifiers.h"

namespace evokernel {

/// The package of a prepared kernel, imported and checked if this machine can run it. Where the model's two
/// modes differ, `kernel` gains one for evaluation, or a note that says why not. Throws FailedOnExport.
ExportFiles checked_package(ExportedKernel& kernel, const ProblemRecord& record, const ExportOptions& options,
                            Verifiers& verifiers, const ExportProgress& progress);

/// Times a kernel whose latency is measured against PyTorch eager, or notes why that could not be done.
void add_speedup(ExportedKernel& kernel, Verifiers& verifiers);

}  // namespace evokernel
