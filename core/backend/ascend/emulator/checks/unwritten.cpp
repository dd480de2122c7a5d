#include "core/backend/ascend/emulator/checks/unwritten.h"

#include <algorithm>
#include <cstring>

#include "core/backend/ascend/emulator/checks/bounds.h"

namespace evokernel_emu {

void Unwritten::write(Blocks blocks) { std::fill(&written_[blocks.first], written_.data() + blocks.end, 1); }

void Unwritten::read(const Access& access, Blocks blocks) const {
    // Rounding a count up to a whole repeat is usual, and its last results are dropped.
    constexpr std::uint32_t kSlack = kRepeatBytes / kBlockBytes - 1;
    const auto count = std::max(blocks.end - blocks.first, kSlack + 1) - kSlack;
    const auto* gap = static_cast<const char*>(std::memchr(&written_[blocks.first], 0, count));
    if (gap == nullptr || !is_unreported("unwritten", access.site)) return;
    warn("unwritten",
         text_of(access.call, " reads its ", access.operand, " where nothing has been written, ",
                 (gap - &written_[blocks.first]) * kBlockBytes, " bytes in. A device leaves old data there"),
         "Fill it first, with Duplicate or a copy, or lower the count");
}

}  // namespace evokernel_emu
