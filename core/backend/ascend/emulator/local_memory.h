#pragma once

#include <array>

#include "core/backend/ascend/emulator/chip.h"
#include "emu/types.h"

namespace evokernel_emu {

/// Where a space lies in the memory of the core that has it.
struct SpaceFacts {
    const char* name;
    std::uint32_t start;
    std::uint32_t bytes;
};

constexpr std::array<SpaceFacts, 7> kSpaces{{{"the unified buffer", 0, kUnifiedBufferBytes},
                                             {"L1", 0, 512 << 10},
                                             {"L0A", 512 << 10, 64 << 10},
                                             {"L0B", 576 << 10, 64 << 10},
                                             {"L0C", 640 << 10, 128 << 10},
                                             {"the bias table", 768 << 10, 1 << 10},
                                             {"the table of scales", 769 << 10, 2 << 10}}};
constexpr std::uint32_t kCubeMemoryBytes = kSpaces.back().start + kSpaces.back().bytes;

constexpr const SpaceFacts& facts_of(Space space) { return kSpaces[static_cast<std::size_t>(space)]; }

}  // namespace evokernel_emu
