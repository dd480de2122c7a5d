#pragma once

#include "core/backend/toolchain.h"
#include "core/domain/source.h"
#include "core/task/oracle.h"

namespace evokernel {

/// Builds a native file or an operator project, and applies the anti-hacking rules, setting those two gates
/// of `verdict`. Gives the library if there is one to run. A project is wired to the task only with an
/// `oracle`, and can then also fail the correctness gate, as when it returns the wrong shape.
std::optional<fs::path> pass_static_gates(const Toolchain& toolchain, Oracle* oracle, const Problem& problem,
                                          const Source& source, Verdict& verdict);

}  // namespace evokernel
