// Candidates are compiled to call these before each load and store, so that the checkers see the scalar
// unit's accesses however they are written: as GetValue and SetValue, or through a reference or a raw
// pointer.
#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

[[gnu::noinline]] void watch_global(const void* address, std::uint64_t bytes, bool writes, Site site) {
    auto* tensor = global_memory.find(address, bytes);
    if (tensor == nullptr) return;
    global_memory.races.access({"scalar code", site, Pipe::Scalar, writes ? Touch::Write : Touch::Read},
                               *tensor, address, bytes);
}

[[gnu::noinline]] void watch_local(std::uint64_t start, std::uint64_t bytes, bool writes, Site site) {
    const Blocks blocks(start, std::min(bytes, kUnifiedBufferBytes - start));
    running_core->races.access_by_pointer(site, writes, blocks, running_core->timeline);
}

/// Nearly all accesses are to the stack, and end here.
[[gnu::always_inline]] inline void watch(const void* address, std::uint64_t bytes, bool writes, Site site) {
    if (running_core == nullptr) return;
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    const auto start = place - reinterpret_cast<std::uintptr_t>(running_core->unified_buffer.data());
    if (start < kUnifiedBufferBytes)
        watch_local(start, bytes, writes, site);
    else if (place - global_memory.writable_start < global_memory.writable_span)
        watch_global(address, bytes, writes, site);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
#define EMU_HOOKS(BYTES)                                           \
    extern "C" void __tsan_read##BYTES(const void* address) {      \
        watch(address, BYTES, false, __builtin_return_address(0)); \
    }                                                              \
    extern "C" void __tsan_write##BYTES(const void* address) {     \
        watch(address, BYTES, true, __builtin_return_address(0));  \
    }
EMU_HOOKS(1)
EMU_HOOKS(2)
EMU_HOOKS(4)
EMU_HOOKS(8)
EMU_HOOKS(16)
#undef EMU_HOOKS

extern "C" void __tsan_read_range(const void* address, std::size_t bytes) {
    watch(address, bytes, false, __builtin_return_address(0));
}
extern "C" void __tsan_write_range(const void* address, std::size_t bytes) {
    watch(address, bytes, true, __builtin_return_address(0));
}

// The compiler calls these too: at loading, for a virtual table, and for a static variable's guard.
extern "C" void __tsan_init() {}
extern "C" void __tsan_vptr_update(void** /*place*/, void* /*table*/) {}
extern "C" char __tsan_atomic8_load(const char* address, int /*order*/) { return *address; }
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace evokernel_emu
