#pragma once

#include "core/package/exported_kernel.h"

namespace evokernel {

/// Why an attempt cannot take a form; empty if it can.
std::string export_obstacle(const Problem& problem, const Attempt& attempt, ExportForm form);

/// The forms that an attempt can take.
std::vector<ExportForm> export_forms(const Problem& problem, const Attempt& attempt);

/// Its commit, its check and what timed it, a line each.
std::vector<std::string> provenance(const ExportedKernel& kernel);

}  // namespace evokernel
