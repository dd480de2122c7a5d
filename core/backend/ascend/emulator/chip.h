#pragma once

#include <cstdint>
#include <istream>
#include <ostream>
#include <string>

namespace evokernel_emu {

// What every Atlas A2 chip has in common.
constexpr std::uint32_t kBlockBytes = 32;
constexpr std::uint32_t kRepeatBytes = 256;
constexpr std::uint32_t kUnifiedBufferBytes = 192 * 1024;
constexpr std::uint32_t kUnifiedBufferBlocks = kUnifiedBufferBytes / kBlockBytes;
/// Less what the system and some vector calls keep for themselves.
constexpr std::uint32_t kUsableBufferBytes = kUnifiedBufferBytes - 8 * 1024 - 256;

/// One of the files in resources/chips. It reaches the emulator's process as a line of text.
struct Chip {
    std::string name;
    int cube_cores = 0;
    int vector_cores = 0;
    double megahertz = 0;
    double memory_gib = 0;
    double l2_mib = 0;
    double memory_tb_per_s = 0;  ///< in theory
    double l2_tb_per_s = 0;      ///< in theory

    template <class Self, class Visit>
    static void each_figure(Self& chip, Visit visit) {
        visit("cube_cores", chip.cube_cores);
        visit("vector_cores", chip.vector_cores);
        visit("megahertz", chip.megahertz);
        visit("memory_gib", chip.memory_gib);
        visit("l2_mib", chip.l2_mib);
        visit("memory_tb_per_s", chip.memory_tb_per_s);
        visit("l2_tb_per_s", chip.l2_tb_per_s);
    }

    friend std::ostream& operator<<(std::ostream& out, const Chip& chip) {
        each_figure(chip, [&](const char*, auto figure) { out << figure << ' '; });
        return out << chip.name;
    }
    friend std::istream& operator>>(std::istream& in, Chip& chip) {
        each_figure(chip, [&](const char*, auto& figure) { in >> figure; });
        return std::getline(in >> std::ws, chip.name);
    }
};

/// In the emulator's process.
const Chip& chip();

}  // namespace evokernel_emu
