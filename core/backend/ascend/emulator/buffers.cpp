#include <algorithm>

#include "core/backend/ascend/emulator/core.h"

namespace evokernel_emu {

void open_pipe(void* pipe) {
    core().pipe = pipe;
    core().allocated = 0;
}

void* current_pipe() { return core().pipe; }

void reset_pipe() {
    wait_for_all_pipes();
    core().allocated = 0;
    for (auto& queue : core().queues) queue = {};
}

Local place_at(uint32_t address, uint32_t bytes) { return {core().unified_buffer.data() + address, bytes}; }

// A device does not check this, and faults only when a call reaches beyond the buffer.
Local allocate(uint32_t bytes) {
    auto& allocated = core().allocated;
    const Local place{core().unified_buffer.data() + allocated, whole_blocks(bytes)};
    allocated += place.bytes;
    if (allocated > kUnifiedBufferBytes) {
        warn("capacity",
             text_of("InitBuffer exceeds the capacity of the unified buffer: ", allocated, " bytes of ",
                     kUnifiedBufferBytes),
             "Use smaller tiles or fewer buffers");
    }
    return place;
}

Local allocate_from(Local& pool, uint32_t bytes) {
    const Local place{pool.data, whole_blocks(bytes)};
    if (place.bytes > pool.bytes) {
        warn("capacity",
             text_of("a TBufPool is asked for ", place.bytes, " bytes, and has ", pool.bytes, " left"),
             "Give InitBufPool more");
    }
    pool = after(pool, place.bytes);
    return place;
}

Local spare_buffer() {
    return after(place_at(0, kUnifiedBufferBytes),
                 std::min<std::uint64_t>(core().allocated, kUnifiedBufferBytes));
}

void require_unified_buffer(bool is_unified_buffer) {
    if (!is_unified_buffer) not_emulated("the cube core's own buffers (A1, B1, CO1 and the like)");
}

}  // namespace evokernel_emu
