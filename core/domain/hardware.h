#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace evokernel {

/// What a schedule needs to know of the device that will run it.
struct Hardware {
    std::string name;
    int cores = 1;
    int vector_lanes = 4;  ///< of float32
    int vector_registers = 16;
    std::int64_t local_bytes = 0;  ///< each core's own fast memory: L2 cache, unified buffer or shared memory
    std::int64_t shared_cache_bytes = 0;
    std::string architecture;            ///< of a real device, as its compiler names it
    double memory_bytes_per_second = 0;  ///< a real device's peak, or 0
    // None of these is stored with a problem.
    std::map<std::string, double> costs;  ///< from a chip's description, by name
    std::string cost_model;               ///< an emulator's. Times by different ones are not compared.

    /// The most that an emulated device does in a microsecond.
    struct Peaks {
        double bytes = 0;
        double product_flops = 0;  ///< in float32
        double narrow_product_flops = 0;
    } peaks;
};

/// An emulated target has its device's name and this. What is learned on it serves the device too.
constexpr std::string_view kEmulatedSuffix = "-emu";

constexpr bool is_emulation_of(std::string_view emulated, std::string_view device) {
    return emulated.starts_with(device) && emulated.substr(device.size()) == kEmulatedSuffix;
}

/// The target that this one emulates, or else itself.
inline std::string device_of(const std::string& target) {
    return target.substr(0, target.size() - (target.ends_with(kEmulatedSuffix) ? kEmulatedSuffix.size() : 0));
}

}  // namespace evokernel
