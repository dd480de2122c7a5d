#pragma once

#include <vector>

#include "core/base/files.h"
#include "core/domain/memory_item.h"

namespace evokernel {

/// The items of one file, in the form of the seed memory's.
std::vector<MemoryItem> read_items(const fs::path& file);

/// The items in resources/memory/*.toml, the user's own files included. Those have their file's name
/// as their origin.
std::vector<MemoryItem> read_seed_memory();

}  // namespace evokernel
