#pragma once

#include "core/domain/verdict.h"

namespace evokernel::ui {

/// A verdict's own findings, and the compiler's errors and warnings that name a line.
std::vector<Finding> findings_in(const Verdict& verdict);

/// Whether a finding's or a profile's name for a file means this file of the candidate.
bool names_file(std::string_view name, std::string_view file);

}  // namespace evokernel::ui
