#pragma once

#include <cstddef>
#include <cstdint>

// What the runner and a device's library agree on.
namespace evokernel::runner {

/// In the process that calls `prepare`, a hidden region is an input that it may not touch, and the prepared
/// one stands where the workspace does.
/// Where parts are run one at a time, the writable ones are continued: they hold values before and after.
enum class RegionUse { Usual, Hidden, Prepared, Continued };

struct Region {
    const char* name;
    char* begin;
    std::size_t bytes;
    bool writable;
    int also_input =
        -1;  ///< for a changed buffer, which arrives holding its value, its place among the inputs
    RegionUse use = RegionUse::Usual;
};

struct DeviceReport {
    std::size_t launches = 0;
    double microseconds = 0;
};

/// Sends one of the device's lines, which protocol.h lists.
using Say = void (*)(const char* line);

/// Waits for the next line from the verifier, which is empty once that has gone.
using Listen = const char* (*)();

/// Stands for a second source line in the text of a finding.
constexpr const char* kOtherLine = "{other}";

using Run = void (*)(void* const*, void* const*, const std::int64_t*, void*, void*);

struct Device {
    /// Called before the candidate is loaded. `settings` describes the chip.
    void (*open)(Say say, const char* settings);

    /// Runs the kernels that the candidate has launched, on the given memory. A fault ends the process.
    /// An estimate runs a sample of their blocks, and leaves no results.
    DeviceReport (*synchronise)(const Region* regions, std::size_t count, bool estimates);

    /// A real device has this instead. It makes the whole call on its own copies of the regions, which are
    /// the inputs, the outputs and the workspace, and gives its microseconds. A fault ends the process.
    double (*call)(Run run, const Region* regions, std::size_t count, const std::int64_t* sizes) = nullptr;

    /// During such a call, once a part has been launched. The device then says the time of each.
    void (*end_part)() = nullptr;

    /// Has an emulator report more of the calls that follow, or pause in them, as protocol.h says.
    void (*inspect)(const char* words, Listen listen) = nullptr;
};
constexpr const char* kDeviceSymbol = "evokernel_device";

}  // namespace evokernel::runner
