#pragma once

#include <string_view>
#include <vector>

#include "core/runner/device.h"

namespace evokernel::runner {

constexpr std::size_t kGuardBytes = 16 << 20;

/// Sends one line on the channel.
void say(std::string_view line);

/// Makes a crash say which of `regions` it was in or near. They must outlive the process.
void report_crashes(const std::vector<Region>& regions);

/// While set, touching any region is host code doing a device's work.
void set_tensors_off_limits(bool off_limits);

/// Names the library whose addresses have lines.
void set_candidate(void* library);

/// 0 for an address that is not in that library.
std::size_t offset_in_candidate(const char* address);

}  // namespace evokernel::runner
