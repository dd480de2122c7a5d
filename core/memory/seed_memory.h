#pragma once

#include <vector>

#include "core/base/files.h"
#include "core/domain/memory_item.h"

namespace evokernel {

/// The origin of the bundled items. Those from a user's own file have its name.
constexpr std::string_view kSeedOrigin = "seed";

/// The items of one file, in the form of the seed memory's.
std::vector<MemoryItem> read_items(const fs::path& file);

/// The items in resources/memory/*.toml, the user's own files included.
std::vector<MemoryItem> read_seed_memory();

}  // namespace evokernel
