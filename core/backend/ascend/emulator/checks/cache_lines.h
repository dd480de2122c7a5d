#pragma once

#include <unordered_map>

#include "core/backend/ascend/emulator/data_cache.h"
#include "core/backend/ascend/emulator/knowledge.h"

namespace evokernel_emu {

/// Finds cores whose SetValue calls share a 64-byte line, and hold it at the same modelled time. Each core's
/// cache writes the whole line back, and so undoes what the other wrote. GlobalRaces warns of the luckier
/// cases.
class CacheLines {
public:
    /// The running block's cache gives up a line that it has written to.
    void write_back(const DataCache::Line& line, double time);
    void clear() {
        if (!last_stays_.empty()) last_stays_ = {};
    }

private:
    /// The time that a line spent in one core's cache.
    struct Stay {
        CoreId core;
        std::uint64_t written;
        double since;
        double until;
        Site writer;
    };

    std::unordered_map<std::uintptr_t, Stay> last_stays_;
};

}  // namespace evokernel_emu
