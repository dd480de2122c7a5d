#pragma once

#include "core/compiler/compiler.h"
#include "core/compiler/schedule/scheduled.h"

// What can be told of a part without running it. Memory learns what these facts are worth.
namespace evokernel::compiler {

Makeup makeup_of(const Scheduled& scheduled, const PlannedPart& part, const Setting& setting);

/// Of some of the `operators` of a program as it was lowered, or of all if there are none.
Situation situation_of(const Program& plain, const std::vector<std::size_t>& operators,
                       const Hardware& hardware);
Work work_of(const Program& plain, const std::vector<std::size_t>& operators);

}  // namespace evokernel::compiler
