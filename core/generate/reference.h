#pragma once

#include "core/domain/memory_item.h"

namespace evokernel {

/// An item as a model reads it, in a wrapper that it cannot close. A generated kernel is given as its
/// schedule.
std::string reference_to(const MemoryItem& item, bool with_source = true);

}  // namespace evokernel
