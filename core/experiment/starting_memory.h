#pragma once

#include "core/experiment/experiment.h"
#include "core/memory/pack.h"
#include "core/records/records.h"

namespace evokernel {

/// The origin of the items that an experiment plants.
constexpr std::string_view kPlantedOrigin = "planted";

/// Gives a new workspace the memory that `arm` starts from: `pack`, and what it plants. Whatever was learned
/// on the tasks that it is scored on stays out, the seed memory's traces of them too.
void prepare_memory(Records& records, const Experiment::Arm& arm, Pack pack, std::uint64_t seed);

}  // namespace evokernel
