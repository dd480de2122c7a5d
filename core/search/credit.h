#pragma once

#include "core/memory/memory.h"

namespace evokernel {

/// Of the items that a model was shown, leaves credit with those that it names in `used`, and with those
/// whose steps or code its kernel has gained since `before`. A claim that the steps belie does not count. If
/// neither tells anything, all keep their credit.
void credit_by_use(Attempt& attempt, const std::optional<std::string>& used, const Candidate& before,
                   const Memory& memory);

}  // namespace evokernel
