#pragma once

#include <cstdint>

#include "core/backend/ascend/emulator/findings.h"
#include "emu/runtime.h"

/// What every emulated call is built on: checked memory, time, and findings.
namespace evokernel_emu {

/// Convert any Type. Floating types round to the nearest even, and whole numbers to the nearest that fits.
void widen(Type type, const void* from, float* to, std::size_t count);
void narrow(Type type, const float* from, void* to, std::size_t count);

/// What is left of `tensor` after its first `bytes`.
inline Local after(const Local& tensor, std::uint64_t bytes) {
    return {tensor.data + bytes, bytes < tensor.bytes ? static_cast<std::uint32_t>(tensor.bytes - bytes) : 0,
            tensor.space};
}

/// Cores may make atomic writes to the same place.
enum class Touch : std::uint8_t { Read, Write, AtomicWrite };

/// One piece of work on one pipe. Declare what it reads, then what it writes, and charge its time once.
/// The pointers are valid until the call returns. Every access passes the checkers, which may fault.
class Operation {
public:
    /// `call` is the Ascend C name, and must be a literal.
    Operation(const char* call, Pipe pipe);

    /// `operand` names the argument in findings. The start must be a multiple of `alignment` bytes.
    const char* read(const char* operand, const Local& tensor, std::uint64_t bytes,
                     std::uint32_t alignment = 32) const;
    char* write(const char* operand, const Local& tensor, std::uint64_t bytes,
                std::uint32_t alignment = 32) const;
    /// A work buffer: written, and left holding garbage.
    void clobber(const char* operand, const Local& tensor, std::uint64_t bytes) const;

    /// A part of a strided operand, which starts `offset` bytes into `tensor`.
    char* touch(const char* operand, const Local& tensor, std::uint64_t offset, std::uint64_t bytes,
                bool writes) const;

    /// Faults unless `tensor` is in `space`, where the call takes it.
    void require(const char* operand, const Local& tensor, Space space) const;

    /// Checks the range, but does not count it as traffic, which `charge` does.
    char* touch_global(const char* operand, const void* address, std::uint64_t bytes, Touch touch) const;

    /// Keeps the pipe busy for `cycles`, once its earlier work is done. `global_bytes` is what it moves to
    /// or from global memory, for which all cores compete.
    void charge(double cycles, double global_bytes = 0, double latency = 0) const;
    /// The same for a high-level call made of `calls` basic vector calls, which together take
    /// `cycles_per_repeat` for each 256 bytes of `bytes`.
    void charge_vector(double calls, double cycles_per_repeat, std::uint64_t bytes) const;

    const char* call() const { return call_; }
    Pipe pipe() const { return pipe_; }
    Site site() const { return site_; }

private:
    const char* call_;
    Pipe pipe_;
    Site site_;
};

/// Makes `waiter` wait for all that `other` has been given so far, as a SetFlag and its WaitFlag would.
void wait_for(Pipe waiter, Pipe other);

}  // namespace evokernel_emu
