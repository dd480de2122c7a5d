#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/backend/ascend/emulator/findings.h"

namespace evokernel_emu {

/// Cycles by site. Every basic block of a kernel adds to it, so it is a bare open-addressed table.
class SiteCycles {
public:
    struct Entry {
        Site site = nullptr;
        double cycles = 0;
    };

    void add(Site site, double cycles) {
        auto* entry = &entries_[reinterpret_cast<std::uintptr_t>(site) % kSlots];
        if (entry->site != site) [[unlikely]]
            entry = find_or_insert(site);
        entry->cycles += cycles;
    }

    /// Empties the table.
    std::vector<Entry> take() {
        std::vector<Entry> taken;
        taken.reserve(used_.size());
        for (auto* entry : std::exchange(used_, {})) taken.push_back(std::exchange(*entry, {}));
        return taken;
    }

private:
    static constexpr std::size_t kSlots = 1 << 16;

    [[gnu::noinline]] Entry* find_or_insert(Site site) {
        auto slot = reinterpret_cast<std::uintptr_t>(site) % kSlots;
        while (entries_[slot].site != site && entries_[slot].site != nullptr) slot = (slot + 1) % kSlots;
        if (entries_[slot].site == site) return &entries_[slot];
        if (used_.size() > kSlots / 2) return &overflow_;
        entries_[slot].site = site;
        return used_.emplace_back(&entries_[slot]);
    }

    std::array<Entry, kSlots> entries_{};
    std::vector<Entry*> used_;
    Entry overflow_;
};

[[gnu::visibility("hidden")]] inline SiteCycles site_cycles;

}  // namespace evokernel_emu
