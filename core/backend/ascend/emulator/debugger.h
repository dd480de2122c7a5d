#pragma once

#include <cstdint>
#include <istream>

#include "core/runner/device.h"

// A run is the same every time, so a call's number names a moment of it. A survey counts the calls, and a
// later run can then pause at any. core/runner/protocol.h has the words.
namespace evokernel_emu {

struct Tensor;

[[gnu::visibility("hidden")]] inline bool is_debugging = false;

void begin_survey(std::istream& words);
void begin_debugging(std::istream& words, evokernel::runner::Listen listen);

/// What has been counted since this was last called, if anything.
void report_survey();

void note_launch();
[[gnu::cold]] void count_call(const char* name);
[[gnu::cold]] void note_local_read(std::uint64_t offset, std::uint64_t bytes);
[[gnu::cold]] void note_write(const Tensor& tensor, std::uint64_t first, std::uint64_t end);

/// The running core is about to make this call.
inline void note_call(const char* name) {
    if (is_debugging) [[unlikely]]
        count_call(name);
}

/// The running core's pipes, memory, queues and flags.
void report_core();

}  // namespace evokernel_emu
