#pragma once

#include <cstdint>

namespace evokernel_emu {

/// The blocks of the unified buffer that one operand has in one repeat.
struct RepeatBlocks {
    std::uint64_t first = 0;
    std::uint32_t stride = 0;
    std::uint64_t count = 0;
};

/// Blocks go round 16 groups of banks, and each third of the buffer has its own bank in a group. In one cycle
/// a group serves one read and one write, and a bank only one of them.
double cycles_in_banks(const RepeatBlocks& written, const RepeatBlocks& first, const RepeatBlocks& second);

}  // namespace evokernel_emu
