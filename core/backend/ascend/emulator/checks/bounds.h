#pragma once

#include "core/backend/ascend/emulator/global_memory.h"
#include "core/backend/ascend/emulator/operation.h"

/// Where a call may reach.
namespace evokernel_emu {

/// Who makes an access, for findings.
struct Access {
    const char* call;
    const char* operand;
    Site site;
    bool writes;
};

/// Faults unless `tensor` has memory, and starts at a multiple of `alignment`.
void check_start(const Access& access, const Local& tensor, std::uint32_t alignment);

[[noreturn, gnu::cold]] void wrong_space(const Access& access, const Local& tensor, const char* wanted);

/// The hardware knows only the ends of each memory, so leaving `tensor` is just a warning.
void check_local_bounds(const Access& access, const Local& tensor, std::uint64_t offset, std::uint64_t bytes);

/// The part of a range that lies in a tensor. The rest reads as garbage, and is not written.
struct GlobalPart {
    Tensor* tensor;
    std::uint64_t skipped;  ///< bytes before it
    std::uint64_t bytes;
};

/// Faults if the range strays further from a tensor than a device's allocator would forgive, or writes to an
/// input.
GlobalPart check_global_bounds(const Access& access, const void* address, std::uint64_t bytes);

/// Forgives nothing.
Tensor& check_exact_global_bounds(const Access& access, const void* address, std::uint64_t bytes);

}  // namespace evokernel_emu
