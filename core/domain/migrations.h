#pragma once

#include "core/domain/attempt.h"
#include "core/domain/json.h"

namespace evokernel {

/// An entry that was stored with a sentence for its reason. Commits keep such entries
/// for good, so they are converted as they are read.
PoolEntry migrated_entry(Json stored);

/// Before format 5, a schedule was a number for each of some knobs, and a recipe set those.
Schedule migrated_schedule(const Json& knobs);
Recipe migrated_recipe(const Json& stored);

}  // namespace evokernel
