#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>

#include "emu/runtime.h"

/// What every emulated call is built on: checked memory, time, and findings.
namespace evokernel_emu {

/// An address in the kernel's code, which stands for a source line.
using Site = const void*;

template <class... Parts>
std::string text_of(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

/// Stops the kernel, as the hardware would. `rule` is a short name such as "alignment", `problem` says what
/// happened and `remedy` what to do; neither ends in a full stop. The kernel's source line is added.
[[noreturn, gnu::cold]] void fault(std::string_view rule, std::string problem, std::string remedy);

/// Notes what is risky but can pass on hardware. Each rule is reported once for each source line.
[[gnu::cold]] void warn(std::string_view rule, std::string problem, std::string remedy);

/// Stops the kernel with no verdict: `what` is real, but the emulator lacks it.
[[noreturn, gnu::cold]] void not_emulated(std::string what);

/// Convert any Type. Floating types round to the nearest even, and whole numbers to the nearest that fits.
void to_floats(Type type, const void* from, float* to, std::size_t count);
void from_floats(Type type, const float* from, void* to, std::size_t count);

/// The part of the unified buffer that InitBuffer has left, where calls with no sharedTmpBuffer work.
Local spare_buffer();

/// Whether the range lies wholly within one of the task's tensors.
bool is_in_global_memory(const void* address, std::uint64_t bytes);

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

    /// These check the range, but do not count it as traffic, which `charge` does.
    const char* read_global(const char* operand, const void* address, std::uint64_t bytes) const;
    char* write_global(const char* operand, void* address, std::uint64_t bytes) const;
    /// For atomic updates, which cores may make to the same place.
    char* update_global(const char* operand, void* address, std::uint64_t bytes) const;

    /// Keeps the pipe busy for `cycles`, once its earlier work is done. `global_bytes` is what it moves to
    /// or from global memory, for which all cores compete.
    void charge(double cycles, double global_bytes = 0) const;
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
