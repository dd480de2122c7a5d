#pragma once

#include "core/memory/memory.h"
#include "core/workspace/workspace.h"

namespace evokernel {

/// A memory that can be passed on. docs/memory.md has the file's format.
struct Pack {
    static constexpr int kVersion = 3;

    std::vector<MemoryItem> items;      ///< without the bundled seeds, which every installation has
    std::vector<LoggedUpdate> updates;  ///< the log from which the values of those and of the seeds replay

    /// The items that `is_wanted` accepts, with their values.
    static Pack of(const Memory& memory, std::vector<LoggedUpdate> log,
                   const std::function<bool(const MemoryItem&)>& is_wanted);

    /// Throws InputError, with the cause, unless the whole file is sound.
    static Pack read(const fs::path& file);

    /// Its items alone, which is far quicker. The rest of the file is not checked.
    static std::vector<MemoryItem> read_items(const fs::path& file);
    std::string text() const;

    /// Whether a file is empty or a pack as it was exported, so that writing over it loses nobody's work.
    static bool may_replace(const fs::path& file);

    /// What of this pack `memory` and its `log` do not have yet.
    MemoryChange news_for(const Memory& memory, const std::vector<LoggedUpdate>& log) const;
};

}  // namespace evokernel
