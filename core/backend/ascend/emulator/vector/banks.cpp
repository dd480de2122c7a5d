#include "core/backend/ascend/emulator/vector/banks.h"

#include <algorithm>
#include <array>

#include "core/backend/ascend/emulator/costs.h"

namespace evokernel_emu {
namespace {

constexpr std::uint64_t kGroups = 16;
constexpr std::uint64_t kBlocksInThird = kUnifiedBufferBlocks / 3;

using GroupUses = std::array<std::uint8_t, kGroups>;

/// Returns a bit for each bank that is used.
std::uint64_t add_uses(const RepeatBlocks& blocks, GroupUses& uses) {
    std::uint64_t banks = 0;
    for (std::uint64_t i = 0;
         i < (blocks.stride == 0 ? std::min<std::uint64_t>(blocks.count, 1) : blocks.count); ++i) {
        const auto block = blocks.first + i * blocks.stride;
        ++uses[block % kGroups];
        banks |= std::uint64_t{1} << (block / kBlocksInThird % 3 * kGroups + block % kGroups);
    }
    return banks;
}

}  // namespace

double cycles_in_banks(const RepeatBlocks& written, const RepeatBlocks& first, const RepeatBlocks& second) {
    GroupUses reads{};
    GroupUses writes{};
    const auto written_banks = add_uses(written, writes);
    // A write to just the banks of a source is put off for a repeat.
    const auto collides = [&](const RepeatBlocks& source) {
        const auto banks = add_uses(source, reads);
        return (banks & written_banks) != 0 &&
               (source.first % kGroups != written.first % kGroups || source.stride != written.stride);
    };
    const bool is_same = second.first == first.first && second.stride == first.stride;
    const bool with_first = collides(first);
    const bool with_second = !is_same && collides(second);
    return std::max({std::uint8_t{1}, std::ranges::max(reads), std::ranges::max(writes)}) +
           (with_first || with_second ? costs::kReadAgainstWrite : 0);
}

}  // namespace evokernel_emu
