#include "core/backend/ascend/emulator/operation.h"

#include <cstring>

#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/debugger.h"

namespace evokernel_emu {

Operation::Operation(const char* call, Pipe pipe) : call_(call), pipe_(pipe), site_(call_site()) {
    note_call(call);
    core().timeline.issue(pipe, site_);
    core().races.begin(*this, core().timeline);
}

char* Operation::touch(const char* operand, const Local& tensor, std::uint64_t offset, std::uint64_t bytes,
                       bool writes) const {
    if (bytes == 0) return tensor.data + offset;
    auto& core = *running_core;
    const Access access{call_, operand, site_, writes};
    check_local_bounds(access, tensor, offset, bytes);
    const Blocks blocks(static_cast<std::uint64_t>(core.offset_of(tensor.data)) + offset, bytes);
    core.races.access(access, pipe_, blocks, core.timeline);
    if (is_debugging && !writes)
        note_local_read(static_cast<std::uint64_t>(core.offset_of(tensor.data)) + offset, bytes);
    if (writes)
        core.unwritten.write(blocks);
    else if (!core.is_cube || tensor.space == Space::L0A || tensor.space == Space::L0B)
        core.unwritten.read(access, blocks);
    else if (offset == 0)  // loads take whole fractals, whose padding is seldom written
        core.unwritten.read(access, {blocks.first * std::uint64_t{kBlockBytes}, 1});
    return tensor.data + offset;
}

const char* Operation::read(const char* operand, const Local& tensor, std::uint64_t bytes,
                            std::uint32_t alignment) const {
    check_start({call_, operand, site_, false}, tensor, alignment);
    return touch(operand, tensor, 0, bytes, false);
}

char* Operation::write(const char* operand, const Local& tensor, std::uint64_t bytes,
                       std::uint32_t alignment) const {
    check_start({call_, operand, site_, true}, tensor, alignment);
    return touch(operand, tensor, 0, bytes, true);
}

void Operation::require(const char* operand, const Local& tensor, Space space) const {
    if (tensor.data != nullptr && tensor.space != space)
        wrong_space({call_, operand, site_, false}, tensor, facts_of(space).name);
}

void Operation::clobber(const char* operand, const Local& tensor, std::uint64_t bytes) const {
    std::memset(write(operand, tensor, bytes), kGarbage, bytes);
}

char* Operation::touch_global(const char* operand, const void* address, std::uint64_t bytes,
                              Touch touch) const {
    auto& tensor = check_exact_global_bounds({call_, operand, site_, touch != Touch::Read}, address, bytes);
    running_core->traffic.note_use(tensor, static_cast<const char*>(address), bytes);
    global_memory.races.access({call_, site_, pipe_, touch}, tensor, address, bytes);
    return static_cast<char*>(const_cast<void*>(address));
}

void Operation::charge(double cycles, double global_bytes, double latency) const {
    running_core->timeline.occupy(pipe_, site_, cycles, latency);
    running_core->traffic.cached += global_bytes;
}

void Operation::charge_vector(double calls, double cycles_per_repeat, std::uint64_t bytes) const {
    const auto repeats = (bytes + kRepeatBytes - 1) / kRepeatBytes;
    charge(calls * chip.costs.vector_start + cycles_per_repeat * static_cast<double>(repeats));
}

void wait_for(Pipe waiter, Pipe other) { core().timeline.wait(waiter, core().timeline.stamp(other)); }

}  // namespace evokernel_emu
