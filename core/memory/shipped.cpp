#include "core/memory/shipped.h"

#include "core/base/paths.h"
#include "core/memory/pack.h"

namespace evokernel {
namespace {

std::vector<fs::path> shipped_packs() {
    auto files = paths::resources_in("memory");
    std::erase_if(files, [](const fs::path& file) { return file.extension() != ".pack"; });
    return files;
}

}  // namespace

std::vector<MemoryItem> shipped_recipes() {
    std::vector<MemoryItem> recipes;
    for (const auto& file : shipped_packs()) {
        for (auto& item : Pack::read_items(file)) {
            item.origin = kSeedOrigin;
            if (item.steering != Steering::Retired) recipes.push_back(std::move(item));
        }
    }
    return recipes;
}

std::vector<ValueUpdate> shipped_updates(const std::string& target) {
    const auto device = device_of(target);
    std::vector<ValueUpdate> updates;
    for (const auto& name : {std::string(device).append(kEmulatedSuffix), device}) {
        for (const auto& file : shipped_packs()) {
            if (file.stem() != name) continue;
            for (auto& [commit, update] : Pack::read(file).updates) {
                if (!update.evidence) continue;
                // Only what carries over to other work is shipped, so no task is known again by it.
                update.evidence->situation.work.insert(0, "shipped ");
                updates.push_back(std::move(update));
            }
        }
    }
    return updates;
}

}  // namespace evokernel
