#pragma once

#include <vector>

#include "core/backend/ascend/emulator/checks/cache_lines.h"
#include "core/backend/ascend/emulator/checks/global_races.h"
#include "core/backend/ascend/emulator/checks/late_writes.h"
#include "core/runner/device.h"

namespace evokernel_emu {

/// One of the task's tensors, or the workspace.
struct Tensor : evokernel::runner::Region {
    LateWrites late_writes;
    Footprints footprints;

    bool holds(const void* address, std::uint64_t length) const {
        const auto offset = static_cast<std::uint64_t>(static_cast<const char*>(address) - begin);
        return offset <= bytes && length <= bytes - offset;
    }
};

/// What all cores share.
struct GlobalMemory {
    std::vector<Tensor> tensors;
    /// The addresses that hold all tensors, and perhaps more.
    std::uintptr_t start = 0;
    std::uintptr_t span = 0;
    /// Otherwise every use hits, and none need be followed.
    bool may_exceed_l2 = false;
    /// In an estimate, copies take their time but move nothing.
    bool holds_data = true;

    /// Whether the launch has more than one block.
    bool is_contended = false;
    /// Each block gets a new turn when it starts and after each SyncAll. Those from `first_turn` on may run
    /// at the same time.
    std::uint32_t last_turn = 0;
    std::uint32_t first_turn = 1;
    CacheLines cache_lines;
    GlobalRaces races;

    Tensor* find(const void* address, std::uint64_t length) {
        for (auto& tensor : tensors) {
            if (tensor.holds(address, length)) return &tensor;
        }
        return nullptr;
    }

    /// Everything so far has ended before anything that follows.
    void synchronise() {
        first_turn = last_turn + 1;
        cache_lines.clear();
    }
};

[[gnu::visibility("hidden")]] inline GlobalMemory global_memory;

}  // namespace evokernel_emu
