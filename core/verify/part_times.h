#pragma once

#include "core/verify/kernel_process.h"

// Shares a kernel's time among its parts. Nothing here changes its latency, or whether it passes.
namespace evokernel {

/// From the launches of the call that an emulator modelled. Gives none if they cannot be told apart so.
void record_modelled_parts(std::string_view source, Latency& latency);

/// As that, or else by running the parts in order on `trials`, which are those that the profile is of.
/// Gives none for a source that is not made of parts, or if its parts do not give the right result.
void record_parts(Verification& verification, std::string_view source, const fs::path& library,
                  const Trials& trials, Latency& latency);

}  // namespace evokernel
