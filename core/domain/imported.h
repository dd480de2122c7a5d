#pragma once

#include "core/domain/attempt.h"

namespace evokernel {

/// The user's own kernel among a problem's `attempts`: the one that was imported last, or null.
inline const Attempt* latest_import(const std::vector<const Attempt*>& attempts) {
    const Attempt* latest = nullptr;
    for (const auto* attempt : attempts) latest = attempt->imported_from.empty() ? latest : attempt;
    return latest;
}

}  // namespace evokernel
