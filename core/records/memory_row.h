#pragma once

#include "core/domain/memory_item.h"

namespace evokernel {

/// A memory item with its values on one target.
struct MemoryRow {
    MemoryItem item;
    std::string target;
    Value drafting;
    Value refining;

    int visits() const { return drafting.visits + refining.visits; }
};

}  // namespace evokernel
