#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

/// One core's run of one block.
class CoreId {
public:
    CoreId() = default;
    CoreId(std::int64_t block, bool is_cube)
        : bits_(static_cast<std::uint32_t>(2 * block) + (is_cube ? 1 : 0)) {}

    std::int64_t block() const { return bits_ / 2; }
    bool is_cube() const { return bits_ % 2 == 1; }
    std::string name() const { return text_of(is_cube() ? "the cube core of block " : "block ", block()); }

    auto operator<=>(const CoreId&) const = default;

private:
    std::uint32_t bits_ = 0;
};

/// How many of each pipe's operations on other cores are sure to have ended, by the signals that came from
/// them.
class Knowledge {
public:
    void learn(CoreId core, const PerPipe<std::uint32_t>& done) {
        auto place = std::ranges::lower_bound(entries_, core, {}, &Entry::core);
        if (place == entries_.end() || place->core != core) place = entries_.insert(place, {core, {}});
        for (std::size_t pipe = 0; pipe < kPipes; ++pipe)
            place->done[pipe] = std::max(place->done[pipe], done[pipe]);
    }

    void learn(const Knowledge& other) {
        for (const auto& [core, done] : other.entries_) learn(core, done);
    }

    std::uint32_t done(CoreId core, Pipe pipe) const {
        const auto place = std::ranges::lower_bound(entries_, core, {}, &Entry::core);
        return place == entries_.end() || place->core != core ? 0 : place->done[index_of(pipe)];
    }

private:
    struct Entry {
        CoreId core;
        PerPipe<std::uint32_t> done;
    };

    std::vector<Entry> entries_;
};

}  // namespace evokernel_emu
