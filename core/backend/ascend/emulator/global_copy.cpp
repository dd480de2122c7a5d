#include "core/backend/ascend/emulator/global_copy.h"

#include <cstring>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

template <class Number>
void combine(Number* into, const Number* values, std::size_t count) {
    const auto how = core().atomic;
    for (std::size_t i = 0; i < count; ++i) {
        into[i] = how == Atomic::Add   ? into[i] + values[i]
                  : how == Atomic::Max ? larger(into[i], values[i])
                                       : smaller(into[i], values[i]);
    }
}

void update_atomically(char* to, const char* from, std::uint64_t bytes, Type type) {
    with_working_type(type, [&]<class Number>(Number) {
        for_each_chunk(bytes / size_of(type), [&](std::size_t start, std::size_t count) {
            const auto offset = start * size_of(type);
            Chunk<Number> values;
            Chunk<Number> totals;
            values.copy(type, from + offset, count);
            totals.copy(type, to + offset, count);
            combine(totals.data(), values.data(), count);
            totals.store(type, to + offset, count);
        });
    });
}

}  // namespace

double cube_row_cycles(double bytes) {
    return std::max(chip.costs.cube_row, bytes / chip.costs.cube_bytes_per_cycle);
}

GlobalCopy::GlobalCopy(const char* call, Pipe pipe, bool bypasses_l2)
    : Operation(call, pipe),
      access_{call, "tensor", site(), pipe != Pipe::CopyIn},
      bypasses_l2_(bypasses_l2) {}

/// Checks one row's place in global memory, and counts its traffic and time.
GlobalPart GlobalCopy::locate(const char* row, std::uint64_t bytes) {
    auto& running = *running_core;
    const auto part = check_global_bounds(access_, row, bytes);
    if (part.bytes > 0) running.traffic.count_row(*part.tensor, row + part.skipped, part.bytes, bypasses_l2_);
    const auto touch = !access_.writes                  ? Touch::Read
                       : running.atomic == Atomic::None ? Touch::Write
                                                        : Touch::AtomicWrite;
    global_memory.races.access({call(), site(), pipe(), touch}, *part.tensor, row + part.skipped, part.bytes);

    const auto moved = static_cast<double>(whole_blocks(bytes));
    if (running.is_cube) {
        cycles_ += cube_row_cycles(
            moved + straddling_bytes(static_cast<std::uint64_t>(row - part.tensor->begin), bytes));
    } else {
        cycles_ += moved / (access_.writes ? costs::kCopyOutBytesPerCycle : chip.costs.copy_bytes_per_cycle) +
                   (first_row_ == nullptr ? 0 : costs::kCopyRow);
    }
    if (first_row_ == nullptr) {
        first_row_ = row;
        tensor_ = part.tensor;
    }
    return global_memory.holds_data ? part : GlobalPart{part.tensor, 0, 0};
}

void GlobalCopy::read_row(char* to, const char* from, std::uint64_t bytes) {
    const auto part = locate(from, bytes);
    if (part.bytes != bytes) std::memset(to, global_memory.holds_data ? kGarbage : 0, bytes);
    std::memcpy(to + part.skipped, from + part.skipped, part.bytes);
}

void GlobalCopy::write_row(char* to, const char* from, std::uint64_t bytes, Type type) {
    const auto part = locate(to, bytes);
    if (part.bytes == 0) return;
    if (core().atomic != Atomic::None)
        update_atomically(to, from, part.bytes, type == Type::Other ? core().atomic_type : type);
    else if (global_memory.is_contended)
        part.tensor->late_writes.write(*part.tensor, to, from, part.bytes, core().timeline.now(pipe()));
    else
        std::memcpy(to, from, part.bytes);
}

void GlobalCopy::charge_rows() const { charge_rows(costs::kShortestCopy); }

void GlobalCopy::charge_rows(double cycles) const {
    if (first_row_ == nullptr) return;
    cycles = std::max(cycles, cycles_);
    if (!access_.writes) core().traffic.note_copy_in(*tensor_, first_row_, cycles);
    charge(cycles, 0, access_.writes ? costs::kCopyOutLatency : chip.costs.copy_latency);
}

}  // namespace evokernel_emu
