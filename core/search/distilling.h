#pragma once

#include "core/generate/schedule_space.h"
#include "core/search/turn.h"

namespace evokernel {

/// The recipes that a problem's best kernel gives, whoever wrote it: for each part that takes much of its
/// time, the body, or else the steps that set it apart from a plain draft and that matter. To see which do,
/// each is taken out in turn. Where the record has no time for the result, `verify` takes one, if it is
/// given; otherwise the step stays. A recipe that memory has already, or nearly, only gains the evidence.
MemoryChange distilled(const Records& records, const ProblemRecord& record, const CheckSettings& check,
                       ScheduleSpace& space, const Verify& verify, const std::vector<std::string>& tags);

/// The distilled recipes that this attempt has given their last chance.
std::vector<std::string> due_to_retire(const Memory& memory, const Attempt& attempt);

}  // namespace evokernel
