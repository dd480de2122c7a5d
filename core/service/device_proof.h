#pragma once

#include "core/service/options.h"
#include "core/worker/checkup.h"

namespace evokernel {

/// Uses the device of `target` as a user would, in workspaces that are then thrown away: it must refuse the
/// unsafe kernels, pass the samples, and give a baseline and an export. No sample is begun after `limit`.
/// `tell` hears of each checkup, which has no subject, from one thread at a time.
void prove_device(const std::string& target, const EngineOptions& options, Seconds limit,
                  const std::function<void(const Checkup&)>& tell, const std::stop_token& stop);

}  // namespace evokernel
