#include "core/backend/ascend/emulator/checks/late_writes.h"

#include <cstring>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

bool is_rival(std::uint32_t turn) { return turn >= global_memory.first_turn && turn != running_core->turn; }

}  // namespace

void LateWrites::write(const Tensor& tensor, char* to, const char* from, std::uint64_t bytes, double time) {
    const auto start = static_cast<std::uint64_t>(to - tensor.begin);
    std::uint64_t copied = 0;
    // From calloc, so that only the pages in use cost anything.
    if (!owners_)
        owners_.reset(static_cast<Owner*>(std::calloc(tensor.bytes / kBlockBytes + 1, sizeof(Owner))));
    if (!owners_) not_emulated(text_of("several cores writing ", tensor.name, ", for lack of memory"));

    const Owner mine{running_core->turn, static_cast<float>(time)};
    for (auto block = (start + kBlockBytes - 1) / kBlockBytes; block < (start + bytes) / kBlockBytes;
         ++block) {
        auto& owner = owners_[block];
        const auto at = block * kBlockBytes - start;
        if (is_rival(owner.turn) && owner.time > mine.time &&
            std::memcmp(to + at, from + at, kBlockBytes) != 0) [[unlikely]] {
            std::memcpy(to + copied, from + copied, at - copied);
            copied = at + kBlockBytes;
            continue;
        }
        owner = mine;
    }
    std::memcpy(to + copied, from + copied, bytes - copied);
}

}  // namespace evokernel_emu
