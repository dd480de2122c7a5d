#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/backend/ascend/emulator/chip.h"

namespace evokernel_emu {

struct Access;

/// A run of the 32-byte blocks of a core's memory.
struct Blocks {
    Blocks(std::uint64_t start, std::uint64_t bytes)
        : first(static_cast<std::uint32_t>(start / kBlockBytes)),
          end(static_cast<std::uint32_t>((start + bytes + kBlockBytes - 1) / kBlockBytes)) {}
    std::uint32_t first;
    std::uint32_t end;
};

/// Warns of reads of a core's memory where nothing has been written.
class Unwritten {
public:
    explicit Unwritten(std::size_t bytes) : written_(bytes / kBlockBytes) {}

    void clear() { std::ranges::fill(written_, 0); }
    void write(Blocks blocks);
    void write(std::uint32_t block) { written_[block] = 1; }
    void read(const Access& access, Blocks blocks) const;
    bool is_written(std::uint32_t block) const { return written_[block] != 0; }

private:
    std::vector<char> written_;
};

}  // namespace evokernel_emu
