#include "core/backend/ascend/emulator/checks/shadow.h"

#include <bit>

namespace evokernel_emu {

void Shadow::Page::divide(std::uint64_t edge) {
    const auto finer = std::min(shift, static_cast<std::uint32_t>(std::countr_zero(edge)));
    std::vector<Mark> divided(kPageBytes >> finer);
    for (std::size_t i = 0; !cells.empty() && i < divided.size(); ++i)
        divided[i] = cells[i >> (shift - finer)];
    cells = std::move(divided);
    shift = finer;
}

}  // namespace evokernel_emu
