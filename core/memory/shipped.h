#pragma once

#include "core/domain/memory_item.h"

// What the program has learned already: the packs in resources/memory, each named after its target.
namespace evokernel {

/// They count as seeds.
std::vector<MemoryItem> shipped_recipes();

/// For a device, its emulator's come first.
std::vector<ValueUpdate> shipped_updates(const std::string& target);

}  // namespace evokernel
