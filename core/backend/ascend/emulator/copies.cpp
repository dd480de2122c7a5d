#include <algorithm>
#include <cstring>

#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

constexpr std::uint32_t kMostRows = 4095;
constexpr std::uint64_t kMostBlocksInRow = 65535;
constexpr std::uint64_t kMemoryLineBytes = 128;

/// What the hardware's fields make of what was asked for.
Transfer as_executed(Transfer transfer, Site site) {
    if (transfer.rows > kMostRows) {
        warn("copy-size", text_of(transfer.call, "'s blockCount is ", transfer.rows, ", and wraps at 4096"),
             "Split the copy");
        transfer.rows &= kMostRows;
    }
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
    return transfer;
}

/// A copy between the unified buffer and global memory, one row at a time.
class GlobalCopy : public Operation {
public:
    GlobalCopy(const Transfer& asked, Pipe pipe, const Local& local, bool bypasses_l2)
        : Operation(asked.call, pipe),
          transfer(as_executed(asked, site())),
          access{asked.call, "tensor", site(), pipe == Pipe::CopyOut},
          bypasses_l2_(bypasses_l2) {
        if (transfer.row_bytes == 0) transfer.rows = 0;
        if (transfer.rows > 0) read(pipe == Pipe::CopyOut ? "source" : "destination", local, 0);
    }

    /// Checks one row's place in global memory, and counts its traffic.
    GlobalPart locate(const char* row) {
        const auto part = check_global_bounds(access, row, transfer.row_bytes);
        const auto lead = static_cast<std::uint64_t>(row - part.tensor->begin) % kMemoryLineBytes;
        const auto lines = (lead + transfer.row_bytes + kMemoryLineBytes - 1) / kMemoryLineBytes;
        const auto bytes = static_cast<double>(lines * kMemoryLineBytes);
        (bypasses_l2_ ? global_memory.traffic.bypassing : global_memory.traffic.cached) += bytes;
        if (!bypasses_l2_) part.tensor->cached_bytes += bytes;
        const auto touch = !access.writes                  ? Touch::Read
                           : core().atomic == Atomic::None ? Touch::Write
                                                           : Touch::AtomicWrite;
        global_memory.races.access({call(), site(), pipe(), touch}, *part.tensor, row + part.skipped,
                                   part.bytes);
        return global_memory.holds_data ? part : GlobalPart{part.tensor, 0, 0};
    }

    void charge_rows() const {
        if (transfer.rows == 0) return;
        const auto [start, rate] = pipe() == Pipe::CopyOut ? costs::kCopyOut : costs::kCopyIn;
        const double row = static_cast<double>(whole_blocks(transfer.row_bytes)) / rate;
        charge(start + transfer.rows * row + (transfer.rows - 1) * costs::kCopyRow);
    }

    Transfer transfer;
    const Access access;

private:
    bool bypasses_l2_;
};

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

template <class Number>
void combine(Number* into, const Number* values, std::size_t count) {
    const auto how = core().atomic;
    for (std::size_t i = 0; i < count; ++i) {
        into[i] = how == Atomic::Add   ? into[i] + values[i]
                  : how == Atomic::Max ? larger(into[i], values[i])
                                       : smaller(into[i], values[i]);
    }
}

void update_atomically(char* to, const char* from, std::uint64_t bytes) {
    const auto type = core().atomic_type;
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

void copy_in(const Local& to, const void* from, bool bypasses_l2, const Transfer& asked,
             const Padding& padding) {
    if (std::max(padding.left_bytes, padding.right_bytes) > kBlockBytes)
        fault("copy-size", "DataCopyPad pads more than 32 bytes on one side", "Fill the rest with Duplicate");
    GlobalCopy copy(asked, Pipe::CopyIn, to, bypasses_l2);
    const auto bytes = copy.transfer.row_bytes;
    const auto padded = whole_blocks(padding.left_bytes + bytes + padding.right_bytes);
    for (std::uint32_t row = 0; row < copy.transfer.rows; ++row) {
        char* start = copy.touch("destination", to, row * asked.to_pitch, padded, true);
        char* data = start + padding.left_bytes;
        const char* source = static_cast<const char*>(from) + row * asked.from_pitch;
        const auto part = copy.locate(source);
        if (part.bytes != bytes) std::memset(data, global_memory.holds_data ? kGarbage : 0, bytes);
        std::memcpy(data + part.skipped, source + part.skipped, part.bytes);
        if (padded == bytes) continue;
        const auto filler = filler_of(padding, data);
        fill(start, data, filler, padding.element_bytes);
        fill(data + bytes, start + padded, filler, padding.element_bytes);
    }
    copy.charge_rows();
}

void copy_out(void* to, bool bypasses_l2, const Local& from, const Transfer& asked) {
    GlobalCopy copy(asked, Pipe::CopyOut, from, bypasses_l2);
    const double time = core().timeline.now(Pipe::CopyOut);
    for (std::uint32_t row = 0; row < copy.transfer.rows; ++row) {
        const char* source =
            copy.touch("source", from, row * asked.from_pitch, copy.transfer.row_bytes, false);
        char* target = static_cast<char*>(to) + row * asked.to_pitch;
        const auto part = copy.locate(target);
        if (part.bytes == 0) continue;
        if (core().atomic != Atomic::None)
            update_atomically(target, source, part.bytes);
        else if (global_memory.is_contended)
            part.tensor->late_writes.write(*part.tensor, target, source, part.bytes, time);
        else
            std::memcpy(target, source, part.bytes);
    }
    copy.charge_rows();
}

void copy_within(const Local& to, const Local& from, const Transfer& asked) {
    const Operation copy(asked.call, Pipe::Vector);
    const auto transfer = as_executed(asked, copy.site());
    copy.read("source", from, 0);
    copy.write("destination", to, 0);
    for (std::uint32_t row = 0; row < transfer.rows; ++row) {
        const char* source = copy.touch("source", from, row * transfer.from_pitch, transfer.row_bytes, false);
        std::memmove(copy.touch("destination", to, row * transfer.to_pitch, transfer.row_bytes, true), source,
                     transfer.row_bytes);
    }
    copy.charge_vector(1, transfer.rows, transfer.row_bytes);
}

void fill_global(void* to, uint64_t count, uint32_t element_bytes, uint64_t value) {
    const Operation copy("Fill", Pipe::CopyOut);
    const auto bytes = count * element_bytes;
    char* start = copy.touch_global("tensor", to, bytes, Touch::Write);
    if (global_memory.holds_data) fill(start, start + bytes, value, element_bytes);
    copy.charge(costs::kCopyOut.start + static_cast<double>(bytes) / costs::kCopyOut.bytes_per_cycle,
                static_cast<double>(bytes));
    wait_for_all_pipes();
}

void set_pad_value(uint64_t value) { core().pad_value = value; }
void set_atomic(Atomic how) { core().atomic = how; }
void set_atomic_type(Type type) { core().atomic_type = type; }

}  // namespace evokernel_emu
