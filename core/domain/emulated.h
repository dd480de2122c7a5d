#pragma once

#include <string_view>

namespace evokernel {

/// An emulated target has its device's name and this. What is learned on it serves the device too.
constexpr std::string_view kEmulatedSuffix = "-emu";

constexpr bool is_emulation_of(std::string_view emulated, std::string_view device) {
    return emulated.starts_with(device) && emulated.substr(device.size()) == kEmulatedSuffix;
}

}  // namespace evokernel
