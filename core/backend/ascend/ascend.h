#pragma once

#include "core/backend/target.h"

// Ascend's NPUs, and their emulator.
namespace evokernel {

Target ascend_emu_target();
Target ascend_target();
Language ascend_language();

/// What `Target::build_project` is for both.
std::optional<fs::path> build_operator_project(const Tools& tools, Oracle* oracle, const Problem& problem,
                                               const OperatorProject& project, Verdict& verdict);

}  // namespace evokernel
