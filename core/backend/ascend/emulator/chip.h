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

constexpr std::uint32_t kFractalBytes = 512;

/// Raise it when modelled times change, so that a resumed run models its kernels again.
constexpr auto kCostModel = "cost model 3";

/// The costs that a chip's file may set, and that the generator plans with. They are in one core's cycles.
struct CoreCosts {
    double launch_of_core = 72;
    double vector_start = 25;
    double gathered_per_cycle = 5;
    double scalar_local_access = 10.7;
    double copy_latency = 230;
    double copy_bytes_per_cycle = 47;
    double cube_row = 3.4;  ///< the least that a row takes into L1
    double cube_bytes_per_cycle = 110;
    double matmul_call = 900;
    double matmul_step = 250;  ///< of the scalar unit, for each base block along K, under the MDL template

    template <class Self, class Visit>
    static void each_figure(Self& costs, Visit visit) {
        visit("launch_of_core", costs.launch_of_core);
        visit("vector_start", costs.vector_start);
        visit("gathered_per_cycle", costs.gathered_per_cycle);
        visit("scalar_local_access", costs.scalar_local_access);
        visit("copy_latency", costs.copy_latency);
        visit("copy_bytes_per_cycle", costs.copy_bytes_per_cycle);
        visit("cube_row", costs.cube_row);
        visit("cube_bytes_per_cycle", costs.cube_bytes_per_cycle);
        visit("matmul_call", costs.matmul_call);
        visit("matmul_step", costs.matmul_step);
    }
};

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
    CoreCosts costs;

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
        const auto write = [&](const char*, auto figure) { out << figure << ' '; };
        each_figure(chip, write);
        CoreCosts::each_figure(chip.costs, write);
        return out << chip.name;
    }
    friend std::istream& operator>>(std::istream& in, Chip& chip) {
        const auto read = [&](const char*, auto& figure) { in >> figure; };
        each_figure(chip, read);
        CoreCosts::each_figure(chip.costs, read);
        return std::getline(in >> std::ws, chip.name);
    }
};

}  // namespace evokernel_emu
