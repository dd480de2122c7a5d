#pragma once

#include "core/backend/failures.h"

namespace evokernel {

/// Whether CANN has something of this name, and the emulator does not.
bool is_not_emulated(std::string_view name);

/// If a build failed first on a name that CANN has and the emulator lacks: a sentence with all such names in
/// `source`.
std::optional<std::string> lacks_behind(const BuildFailure& failure, std::string_view source);

}  // namespace evokernel
