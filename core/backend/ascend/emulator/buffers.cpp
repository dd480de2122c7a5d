#include <algorithm>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"

namespace evokernel_emu {

namespace {

void note_buffer(const Local& place) {
    if (!is_debugging) return;
    count_call("InitBuffer");
    core().buffers.emplace_back(place, call_site());
}

}  // namespace

void open_pipe(void* pipe) {
    core().pipe = pipe;
    core().allocated = {};
    core().buffers.clear();
}

void* current_pipe() { return core().pipe; }

void reset_pipe() {
    wait_for_all_pipes();
    core().allocated = {};
    core().buffers.clear();
    for (auto& queue : core().queues) queue = {};
}

Local place_at(Space space, uint32_t address, uint32_t bytes) {
    return {core().memory.data() + facts_of(space).start + address, bytes, space};
}

Local place_of(const void* pointer) {
    auto* data = static_cast<char*>(const_cast<void*>(pointer));
    const auto start = static_cast<std::uint64_t>(core().offset_of(data));
    return {data, start < kUnifiedBufferBytes ? static_cast<std::uint32_t>(kUnifiedBufferBytes - start) : 0};
}

// A device does not check this, and faults only when a call reaches beyond the memory.
Local allocate(Space space, uint32_t bytes) {
    const auto& facts = facts_of(space);
    auto& allocated = core().allocated[static_cast<std::size_t>(space)];
    const Local place{core().memory.data() + facts.start + allocated, whole_blocks(bytes), space};
    note_buffer(place);
    allocated += place.bytes;
    if (allocated > facts.bytes && core().has(space)) {
        warn("capacity",
             text_of("InitBuffer exceeds the capacity of ", facts.name, ": ", allocated, " bytes of ",
                     facts.bytes),
             "Use smaller tiles or fewer buffers");
    }
    return place;
}

Local allocate_from(Local& pool, uint32_t bytes) {
    const Local place{pool.data, whole_blocks(bytes), pool.space};
    note_buffer(place);
    if (place.bytes > pool.bytes) {
        warn("capacity",
             text_of("a TBufPool is asked for ", place.bytes, " bytes, and has ", pool.bytes, " left"),
             "Give InitBufPool more");
    }
    pool = after(pool, place.bytes);
    return place;
}

Local spare_buffer(Space space) {
    const auto bytes = facts_of(space).bytes;
    return after(place_at(space, 0, bytes),
                 std::min<std::uint64_t>(core().allocated[static_cast<std::size_t>(space)], bytes));
}

}  // namespace evokernel_emu
