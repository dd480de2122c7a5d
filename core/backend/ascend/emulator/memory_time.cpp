#include "core/backend/ascend/emulator/memory_time.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/backend/ascend/emulator/costs.h"

namespace evokernel_emu {
namespace {

double l2_bytes() { return chip.l2_mib * (1 << 20); }
double in_memory(double bytes) {
    return bytes * chip.megahertz / 1e6 / (chip.memory_tb_per_s * costs::kShareOfMemoryPeak);
}
double in_l2(double bytes) {
    return bytes * chip.megahertz / 1e6 / (chip.l2_tb_per_s * costs::kShareOfL2Peak);
}
double sum_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

/// The distinct bytes that a phase passes through L2.
struct Footprint {
    explicit Footprint(const Phase& phase) : by_tensor(global_memory.tensors.size()) {
        for (const auto& [traffic, weight, is_cube] : phase.traffic) {
            for (std::size_t tensor = 0; tensor < traffic.reuse.distinct.size(); ++tensor)
                by_tensor[tensor] += weight * traffic.reuse.distinct[tensor];
            cores += weight;
        }
        apart = sum_of(by_tensor);
        for (std::size_t tensor = 0; tensor < by_tensor.size(); ++tensor)
            by_tensor[tensor] =
                std::min(by_tensor[tensor], static_cast<double>(global_memory.tensors[tensor].bytes));
        whole = sum_of(by_tensor);
    }

    std::vector<double> by_tensor;
    double whole = 0;
    double apart = 0;  ///< if no two cores shared any
    double cores = 0;
};

/// A core's second use of a place misses if all cores together have filled L2 since its first.
double missed_again(const LaunchUsage& launch, const Phase& phase, const Footprint& footprint) {
    if (footprint.whole <= l2_bytes()) return 0;
    const double unshared = footprint.whole / footprint.apart;
    const double at_once =
        footprint.cores * static_cast<double>(launch.blocks_at_once) / static_cast<double>(launch.blocks);
    const double growth = std::max(1.0, at_once * unshared);
    double bytes = 0;
    for (const auto& [traffic, weight, is_cube] : phase.traffic) {
        for (std::size_t each = 0; each < ReuseHistory::kClasses; ++each)
            bytes += ReuseHistory::distance_of(each) * growth > l2_bytes()
                         ? weight * traffic.reuse.again[each]
                         : 0;
    }
    return bytes * unshared;
}

/// What the phase before has left in L2 for this one.
double inherited(const Footprint& before, const Footprint& now) {
    double common = 0;
    for (std::size_t tensor = 0; tensor < now.by_tensor.size(); ++tensor)
        common += std::min(before.by_tensor[tensor], now.by_tensor[tensor]);
    return std::max(before.whole, now.whole) <= l2_bytes() ? common : 0;
}

/// Cores that make the same copy at the same point of their runs queue for its address.
double crowded_cycles(const LaunchUsage& launch, const Phase& phase, bool of_cubes) {
    std::unordered_map<std::uint64_t, double> makers;
    double run = 0;
    for (const auto& [traffic, weight, is_cube] : phase.traffic) {
        if (is_cube != of_cubes) continue;
        ++run;
        for (const auto& read : traffic.reads) ++makers[read.key];
    }
    const double cores = launch.kinds[of_cubes ? 1 : 0].cores;
    double cycles = 0;
    for (const auto& [traffic, weight, is_cube] : phase.traffic) {
        if (is_cube != of_cubes || run < 2) continue;
        for (const auto& read : traffic.reads)
            cycles += weight * read.cycles *
                      (costs::contention(1 + (makers[read.key] - 1) / (run - 1) * (cores - 1)) - 1) / cores;
    }
    return cycles;
}

}  // namespace

std::vector<MemoryTime> memory_times(std::span<const LaunchUsage> launches) {
    std::vector<std::pair<const LaunchUsage&, const Phase&>> phases;
    std::vector<Footprint> footprints;
    for (const auto& launch : launches) {
        for (const auto& phase : launch.phases) {
            phases.emplace_back(launch, phase);
            footprints.emplace_back(phase);
        }
    }
    double of_call = 0;
    for (std::size_t tensor = 0; tensor < global_memory.tensors.size(); ++tensor) {
        double bytes = 0;
        for (const auto& footprint : footprints) bytes = std::max(bytes, footprint.by_tensor[tensor]);
        of_call += bytes;
    }
    std::vector<MemoryTime> times;
    for (std::size_t index = 0; index < phases.size(); ++index) {
        const auto& [launch, phase] = phases[index];
        const auto& footprint = footprints[index];
        double cached = 0;
        double bypassing = 0;
        double misaligned = 0;
        for (const auto& [traffic, weight, is_cube] : phase.traffic) {
            cached += weight * traffic.cached;
            bypassing += weight * traffic.bypassing;
            misaligned += weight * traffic.misaligned;
        }
        const bool fits = of_call <= l2_bytes();
        const double first_uses =
            fits ? 0 : footprint.whole - (index == 0 ? 0 : inherited(footprints[index - 1], footprint));
        const double missed =
            bypassing + std::min(cached, fits ? 0 : first_uses + missed_again(launch, phase, footprint));
        const double waste = 1 + misaligned / std::max(cached + bypassing, 1.0);
        times.push_back(
            {.in_memory = in_memory(missed * waste),
             .in_l2 = in_l2(cached * waste),
             .least = in_memory(bypassing + std::min(cached, first_uses)),
             .missed_bytes = missed,
             .crowded = {crowded_cycles(launch, phase, false), crowded_cycles(launch, phase, true)}});
    }
    return times;
}

}  // namespace evokernel_emu
