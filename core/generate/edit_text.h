#pragma once

#include "core/generate/schedule_space.h"

namespace evokernel {

/// What an item's steps did to a schedule: in plain words for an attempt's summary, and as steps for its
/// record.
std::pair<std::string, std::string> describe_edit(ScheduleSpace& space, const MemoryItem& item,
                                                  const Schedule& before, const Schedule& after);

}  // namespace evokernel
