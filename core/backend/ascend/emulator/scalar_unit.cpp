#include <algorithm>

#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/debugger.h"

// Kernels make billions of these calls, so each has a short path for what is usual.
namespace evokernel_emu {
namespace {

enum class Use { Load, Store, Refer };

void mark_written(DataCache::Line& line, const void* address, std::uint32_t bytes, Site site) {
    const auto bits = bytes >= DataCache::kLineBytes ? ~std::uint64_t{0} : (std::uint64_t{1} << bytes) - 1;
    line.written |= bits << reinterpret_cast<std::uintptr_t>(address) % DataCache::kLineBytes;
    line.writer = site;
}

[[gnu::noinline]] void* reach_global_slowly(Use use, void* address, std::uint32_t bytes, Site site) {
    auto& running = core();
    const Access access{use == Use::Store ? "SetValue" : "GetValue", "tensor", site, use == Use::Store};
    if (bytes <= sizeof(std::uint64_t) && reinterpret_cast<std::uintptr_t>(address) % (bytes & -bytes) != 0) {
        fault("alignment",
              text_of(access.call, "'s address in global memory is not a multiple of ", bytes, " bytes"),
              "Offset the pointer after casting it to the element's type, not before");
    }
    const auto part = check_global_bounds(access, address, bytes);
    if (part.bytes != bytes) {
        alignas(DataCache::kLineBytes) static std::array<char, DataCache::kLineBytes> outside;
        if (bytes > outside.size()) check_exact_global_bounds(access, address, bytes);
        outside.fill(kGarbage);
        running.timeline.work_on_scalar(site, costs::kCacheHit);
        return outside.data();
    }
    auto* line = running.data_cache.find(address, *part.tensor);
    const double cycles = line != nullptr ? costs::kCacheHit : costs::kCacheMiss;
    if (line == nullptr)
        line = &running.data_cache.fill(address, *part.tensor, running.timeline.now(Pipe::Scalar));
    running.timeline.work_on_scalar(site, cycles);
    if (use == Use::Store) mark_written(*line, address, bytes, site);
    return address;
}

template <Use Kind>
[[gnu::always_inline]] inline void* reach_global(void* address, std::uint32_t bytes, Site site) {
    note_call(Kind == Use::Store ? "SetValue" : "GetValue");
    auto* line = core().data_cache.find_recent(address);
    running_core->accessed = address;
    if (line == nullptr || (Kind == Use::Store && line->written == 0)) [[unlikely]]
        return reach_global_slowly(Kind, address, bytes, site);
    running_core->timeline.work_on_scalar(site, costs::kCacheHit);
    if (Kind == Use::Store) mark_written(*line, address, bytes, site);
    return address;
}

[[gnu::noinline]] void check_local_slowly(const Access& access, const Local& tensor, std::uint64_t offset,
                                          std::uint32_t bytes) {
    check_local_bounds(access, tensor, offset, bytes);
    const auto start = static_cast<std::uint64_t>(core().offset_of(tensor.data)) + offset;
    if (!access.writes) core().unwritten.read(access, {start, bytes});
}

/// A cube core may run code that was meant for the vector cores, and gets nothing from it.
[[gnu::noinline]] void* out_of_reach(const Local& tensor, bool writes, Site site) {
    if (tensor.space != Space::Unified)
        wrong_space({writes ? "SetValue" : "GetValue", "tensor", site, writes}, tensor, "the unified buffer");
    alignas(kBlockBytes) static std::array<char, kRepeatBytes> nothing;
    nothing = {};
    return nothing.data();
}

template <bool Writes>
[[gnu::always_inline]] inline void* reach_local(const Local& tensor, std::uint64_t offset,
                                                std::uint32_t bytes, Site site) {
    note_call(Writes ? "SetValue" : "GetValue");
    auto& running = core();
    if (running.is_cube || tensor.space != Space::Unified) [[unlikely]]
        return out_of_reach(tensor, Writes, site);
    running.accessed = tensor.data + offset;
    const auto start = static_cast<std::uint64_t>(running.offset_of(tensor.data)) + offset;
    const auto block = static_cast<std::uint32_t>(start / kBlockBytes);
    if (offset + bytes > tensor.bytes || start > kUnifiedBufferBytes - bytes ||
        (!Writes && !running.unwritten.is_written(block))) [[unlikely]] {
        check_local_slowly({Writes ? "SetValue" : "GetValue", "tensor", site, Writes}, tensor, offset, bytes);
    }
    running.races.order_scalar(block, Writes, running.timeline);
    running.timeline.work_on_scalar(site, chip.costs.scalar_local_access);
    if (Writes) running.unwritten.write(block);
    return tensor.data + offset;
}

}  // namespace

const void* load_global(const void* address, uint32_t bytes) {
    return reach_global<Use::Load>(const_cast<void*>(address), bytes, __builtin_return_address(0));
}

void* store_global(void* address, uint32_t bytes) {
    return reach_global<Use::Store>(address, bytes, __builtin_return_address(0));
}

void* refer_to_global(void* address, uint32_t bytes) {
    return reach_global<Use::Refer>(address, bytes, __builtin_return_address(0));
}

const void* load_local(const Local& tensor, uint64_t offset, uint32_t bytes) {
    return reach_local<false>(tensor, offset, bytes, __builtin_return_address(0));
}

void* store_local(const Local& tensor, uint64_t offset, uint32_t bytes) {
    return reach_local<true>(tensor, offset, bytes, __builtin_return_address(0));
}

char* expose(const Local& tensor) {
    const auto start = static_cast<std::uint64_t>(core().offset_of(tensor.data));
    if (start >= kUnifiedBufferBytes || core().is_cube || tensor.space != Space::Unified) return tensor.data;
    const Blocks blocks(start, std::min<std::uint64_t>(tensor.bytes, kUnifiedBufferBytes - start));
    core().unwritten.write(blocks);
    core().races.expose(blocks);
    return tensor.data;
}

void flush_data_cache(const void* address) {
    auto& timeline = core().timeline;
    timeline.work_on_scalar(__builtin_return_address(0), costs::kCacheMiss);
    timeline.publish_scalar();
    core().data_cache.flush(address, timeline.now(Pipe::Scalar));
}

int64_t elapsed_cycles() { return static_cast<int64_t>(core().timeline.now(Pipe::Scalar)); }

}  // namespace evokernel_emu

// Candidates are compiled to call this in every basic block, so that plain C++ in a kernel costs time too.
extern "C" void __sanitizer_cov_trace_pc() {  // NOLINT(bugprone-reserved-identifier)
    using namespace evokernel_emu;
    if (running_core != nullptr)
        running_core->timeline.work_on_scalar(__builtin_return_address(0), costs::kBasicBlock);
}
