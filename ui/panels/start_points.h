#pragma once

#include "core/domain/attempt.h"

namespace evokernel::ui {

constexpr auto kBeyondBuiltin =
    "The built-in generator refines its own kernels, and constants that are marked `// tune: 1, 2, 4`. A "
    "model can refine this one.";

/// `attempt` must be whole.
bool builtin_can_refine(const Attempt& attempt);

}  // namespace evokernel::ui
