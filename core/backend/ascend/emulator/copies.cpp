#include <algorithm>
#include <cstring>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_copy.h"
#include "core/backend/ascend/emulator/vector/banks.h"

namespace evokernel_emu {
namespace {

constexpr std::uint32_t kMostRows = 4095;
constexpr std::uint64_t kMostBlocksInRow = 65535;

/// What the hardware's fields make of what was asked for.
Transfer as_executed(Transfer transfer, Site site) {
    if (transfer.rows > kMostRows) {
        warn("copy-size", text_of(transfer.call, "'s blockCount is ", transfer.rows, ", and wraps at 4096"),
             "Split the copy");
        transfer.rows &= kMostRows;
    }
    if (transfer.row_bytes == 0) transfer.rows = 0;
    if (transfer.is_exact) return transfer;
    if (transfer.row_bytes % kBlockBytes != 0 && is_unreported("copy-rounding", site)) {
        warn("copy-rounding",
             text_of("DataCopy is asked for ", transfer.row_bytes, " bytes, and moves only ",
                     transfer.row_bytes / kBlockBytes * kBlockBytes,
                     ": it rounds down to whole 32-byte blocks"),
             "Use DataCopyPad for a ragged length");
    }
    if (transfer.row_bytes / kBlockBytes > kMostBlocksInRow) {
        fault("copy-size",
              text_of("DataCopy is asked for ", transfer.row_bytes, " bytes, which no buffer holds"),
              "Copy one tile at a time, and check that the count is not negative");
    }
    transfer.row_bytes -= transfer.row_bytes % kBlockBytes;
    if (transfer.row_bytes == 0) transfer.rows = 0;
    return transfer;
}

/// L1 and the unified buffer are the only memories that a plain copy reaches from global memory.
void check_local_side(const Operation& copy, const char* operand, const Local& local) {
    copy.require(operand, local, core().is_cube ? Space::L1 : Space::Unified);
    copy.read(operand, local, 0);
}

/// From L1 to one of the cube's small tables.
void copy_to_table(const Local& to, const Local& from, const Transfer& asked, bool widens) {
    const bool is_bias = to.space == Space::Bias;
    const Operation copy(asked.call, is_bias ? Pipe::Load : Pipe::Store);
    copy.require("source", from, Space::L1);
    if (to.space != Space::Scales) copy.require("destination", to, Space::Bias);
    const std::uint64_t unit = is_bias ? 2 * kBlockBytes : 4 * kBlockBytes;
    const auto bytes = asked.counts_blocks ? asked.row_bytes / kBlockBytes * unit
                                           : (asked.row_bytes + unit - 1) / unit * unit;
    const auto written = widens ? 2 * bytes : bytes;
    for (std::uint64_t row = 0; row < asked.rows; ++row) {
        const char* source =
            copy.touch("source", from, row * (bytes + asked.from_pitch - asked.row_bytes), bytes, false);
        char* target = copy.touch("destination", to,
                                  row * (written + (asked.to_pitch - asked.row_bytes) / kBlockBytes * unit),
                                  written, true);
        if (widens)
            widen(Type::Half, source, reinterpret_cast<float*>(target), bytes / 2);
        else
            std::memcpy(target, source, bytes);
    }
    copy.charge(costs::kCubeStart + static_cast<double>(asked.rows * bytes) / costs::kTableBytesPerCycle);
}

void fill(char* begin, const char* end, std::uint64_t element, std::uint32_t element_bytes) {
    for (; begin < end; begin += element_bytes)
        std::memcpy(begin, &element,
                    std::min<std::size_t>(element_bytes, static_cast<std::size_t>(end - begin)));
}

std::uint64_t filler_of(const Padding& padding, const char* row) {
    std::uint64_t filler = padding.has_value ? padding.value : core().pad_value;
    // With no padding asked for, the hardware fills the last block with the row's first element.
    if (padding.left_bytes + padding.right_bytes == 0) std::memcpy(&filler, row, padding.element_bytes);
    return filler;
}

}  // namespace

void copy_in(const Local& to, const void* from, bool bypasses_l2, const Transfer& asked,
             const Padding& padding) {
    if (std::max(padding.left_bytes, padding.right_bytes) > kBlockBytes)
        fault("copy-size", "DataCopyPad pads more than 32 bytes on one side", "Fill the rest with Duplicate");
    if (!core().has(to.space)) return;
    GlobalCopy copy(asked.call, Pipe::CopyIn, bypasses_l2);
    const auto transfer = as_executed(asked, copy.site());
    if (transfer.rows > 0) check_local_side(copy, "destination", to);
    const auto bytes = transfer.row_bytes;
    const auto padded = whole_blocks(padding.left_bytes + bytes + padding.right_bytes);
    for (std::uint32_t row = 0; row < transfer.rows; ++row) {
        char* start = copy.touch("destination", to, row * asked.to_pitch, padded, true);
        char* data = start + padding.left_bytes;
        copy.read_row(data, static_cast<const char*>(from) + row * asked.from_pitch, bytes);
        if (padded == bytes) continue;
        const auto filler = filler_of(padding, data);
        fill(start, data, filler, padding.element_bytes);
        fill(data + bytes, start + padded, filler, padding.element_bytes);
    }
    copy.charge_rows();
}

void copy_out(void* to, bool bypasses_l2, const Local& from, const Transfer& asked) {
    if (!core().has(from.space)) return;
    GlobalCopy copy(asked.call, Pipe::CopyOut, bypasses_l2);
    const auto transfer = as_executed(asked, copy.site());
    if (transfer.rows > 0) check_local_side(copy, "source", from);
    for (std::uint32_t row = 0; row < transfer.rows; ++row) {
        copy.write_row(static_cast<char*>(to) + row * asked.to_pitch,
                       copy.touch("source", from, row * asked.from_pitch, transfer.row_bytes, false),
                       transfer.row_bytes);
    }
    copy.charge_rows();
}

void copy_within(const Local& to, const Local& from, const Transfer& asked, bool widens) {
    if ((to.space == Space::Unified) != (from.space == Space::Unified))
        not_emulated("a copy between the unified buffer and the cube core's memory");
    if (!core().has(to.space)) return;
    if (core().is_cube) return copy_to_table(to, from, asked, widens);
    if (widens) fault("position", "DataCopy widens halves only on the way to the bias table", "Use Cast");
    const Operation copy(asked.call, Pipe::Vector);
    const auto transfer = as_executed(asked, copy.site());
    copy.read("source", from, 0);
    copy.write("destination", to, 0);
    for (std::uint32_t row = 0; row < transfer.rows; ++row) {
        const char* source = copy.touch("source", from, row * transfer.from_pitch, transfer.row_bytes, false);
        std::memmove(copy.touch("destination", to, row * transfer.to_pitch, transfer.row_bytes, true), source,
                     transfer.row_bytes);
    }
    // Blocks that go to one group of banks take turns.
    const RepeatBlocks blocks{0, static_cast<std::uint32_t>(transfer.to_pitch / kBlockBytes),
                              std::min(transfer.rows, 8U)};
    if (transfer.row_bytes == kBlockBytes)
        return copy.charge_vector(1, cycles_in_banks(blocks, {}, {}),
                                  transfer.rows * std::uint64_t{kBlockBytes});
    copy.charge_vector(1, transfer.rows, transfer.row_bytes);
}

void fill_global(void* to, uint64_t count, uint32_t element_bytes, uint64_t value) {
    const Operation copy("Fill", Pipe::CopyOut);
    const auto bytes = count * element_bytes;
    char* start = copy.touch_global("tensor", to, bytes, Touch::Write);
    if (global_memory.holds_data) fill(start, start + bytes, value, element_bytes);
    copy.charge(static_cast<double>(bytes) / costs::kCopyOutBytesPerCycle, static_cast<double>(bytes),
                costs::kCopyOutLatency);
    wait_for_all_pipes();
}

void set_pad_value(uint64_t value) { core().pad_value = value; }
void set_atomic(Atomic how) { core().atomic = how; }
void set_atomic_type(Type type) { core().atomic_type = type; }

}  // namespace evokernel_emu
