#pragma once

#include <array>
#include <cstdint>

#include "core/backend/ascend/emulator/chip.h"

namespace evokernel_emu {

struct Access;

/// A run of the unified buffer's 32-byte blocks.
struct Blocks {
    Blocks(std::uint64_t start, std::uint64_t bytes)
        : first(static_cast<std::uint32_t>(start / kBlockBytes)),
          end(static_cast<std::uint32_t>((start + bytes + kBlockBytes - 1) / kBlockBytes)) {}
    std::uint32_t first;
    std::uint32_t end;
};

/// Warns of reads of the unified buffer where nothing has been written.
class Unwritten {
public:
    void clear() { written_.fill(false); }
    void write(Blocks blocks);
    void write(std::uint32_t block) { written_[block] = true; }
    void read(const Access& access, Blocks blocks) const;
    bool is_written(std::uint32_t block) const { return written_[block]; }

private:
    std::array<bool, kUnifiedBufferBlocks> written_{};
};

}  // namespace evokernel_emu
