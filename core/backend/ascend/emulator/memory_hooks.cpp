// Candidates are compiled to call these before each load and store, so that the checkers see the scalar
// unit's accesses however they are written: as GetValue and SetValue, or through a reference or a raw
// pointer.
#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/backend/ascend/emulator/fiber.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

constexpr std::uintptr_t kNearStackBytes = Fiber::kSpareBytes;

/// Whether an access is by a raw pointer, and so has not been charged as a GetValue or a SetValue.
bool is_raw(const void* address) { return std::exchange(running_core->accessed, nullptr) != address; }

[[gnu::noinline]] void watch_global(const void* address, std::uint64_t bytes, bool writes, Site site) {
    const bool is_charged = !is_raw(address);
    auto* tensor = global_memory.find(address, bytes);
    if (tensor == nullptr) return;
    if (!is_charged) note_call(writes ? "a write by pointer" : "a read by pointer");
    global_memory.races.access({"scalar code", site, Pipe::Scalar, writes ? Touch::Write : Touch::Read},
                               *tensor, address, bytes);
    auto& running = *running_core;
    for (std::uint64_t done = 0; !is_charged && done < bytes; done += DataCache::kLineBytes) {
        const char* place = static_cast<const char*>(address) + done;
        const bool is_hit = running.data_cache.find(place, *tensor) != nullptr;
        if (!is_hit) running.data_cache.fill(place, *tensor, running.timeline.now(Pipe::Scalar));
        running.timeline.work_on_scalar(site, is_hit ? costs::kCacheHit : costs::kCacheMiss);
    }
}

[[gnu::noinline]] void watch_local(std::uint64_t start, std::uint64_t bytes, bool writes, Site site) {
    auto& running = *running_core;
    if (running.is_cube) return;
    const Blocks blocks(start, std::min(bytes, kUnifiedBufferBytes - start));
    running.races.access_by_pointer(site, writes, blocks, running.timeline);
    if (is_raw(running.memory.data() + start))
        running.timeline.work_on_scalar(site, chip.costs.scalar_local_access);
}

/// Nearly all accesses are to the stack, and end here.
[[gnu::always_inline]] inline void watch(const void* address, std::uint64_t bytes, bool writes, Site site) {
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (place - stack < kNearStackBytes || running_core == nullptr) return;
    const auto start = place - reinterpret_cast<std::uintptr_t>(running_core->memory.data());
    if (start < kUnifiedBufferBytes)
        watch_local(start, bytes, writes, site);
    else if (place - global_memory.start < global_memory.span)
        watch_global(address, bytes, writes, site);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
#define EMU_HOOKS(BYTES)                                                                            \
    extern "C" void __tsan_read##BYTES(const void* address) {                                       \
        watch(address, BYTES, false, __builtin_return_address(0));                                  \
    }                                                                                               \
    extern "C" void __tsan_write##BYTES(const void* address) {                                      \
        watch(address, BYTES, true, __builtin_return_address(0));                                   \
    }                                                                                               \
    extern "C" [[gnu::alias("__tsan_read" #BYTES)]] void __tsan_unaligned_read##BYTES(const void*); \
    extern "C" [[gnu::alias("__tsan_write" #BYTES)]] void __tsan_unaligned_write##BYTES(const void*);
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
extern "C" void __tsan_vptr_read(void** /*place*/) {}
extern "C" void __tsan_vptr_update(void** /*place*/, void* /*table*/) {}
extern "C" char __tsan_atomic8_load(const char* address, int /*order*/) { return *address; }
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace evokernel_emu
