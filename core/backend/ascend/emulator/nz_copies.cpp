#include <cstring>
#include <vector>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_copy.h"

// The copies that change a matrix's layout on its way.
namespace evokernel_emu {

void copy_in_as_nz(const Local& to, const void* from, bool bypasses_l2, const NzTransfer& transfer) {
    if (!core().has(to.space) || transfer.rows == 0 || transfer.row_bytes == 0) return;
    GlobalCopy copy("DataCopy", Pipe::CopyIn, bypasses_l2);
    copy.require("destination", to, core().is_cube ? Space::L1 : Space::Unified);
    copy.write("destination", to, 0);
    const auto columns = whole_blocks(transfer.row_bytes) / kBlockBytes;
    const bool is_dense = transfer.local_row_pitch == kBlockBytes;
    std::vector<char> line(columns * kBlockBytes);  // its last block ends in zeros
    for (std::uint64_t matrix = 0; matrix < transfer.matrices; ++matrix) {
        const auto place = [&](std::uint64_t row, std::uint64_t column) {
            return matrix * transfer.local_matrix_pitch + row * transfer.local_row_pitch +
                   column * transfer.local_column_pitch;
        };
        for (std::uint64_t column = 0; column < columns; ++column) {
            for (std::uint64_t row = 0; row < (is_dense ? 1 : transfer.rows); ++row)
                copy.touch("destination", to, place(row, column),
                           std::uint64_t{kBlockBytes} * (is_dense ? transfer.rows : 1), true);
        }
        for (std::uint64_t row = 0; row < transfer.rows; ++row) {
            copy.read_row(line.data(),
                          static_cast<const char*>(from) + matrix * transfer.global_matrix_pitch +
                              row * transfer.global_row_pitch,
                          transfer.row_bytes);
            for (std::uint64_t column = 0; global_memory.holds_data && column < columns; ++column)
                std::memcpy(to.data + place(row, column), &line[column * kBlockBytes], kBlockBytes);
        }
    }
    copy.charge_rows();
}

void copy_out_as_nd(void* to, bool bypasses_l2, const Local& from, const NzTransfer& transfer) {
    if (!core().has(from.space) || transfer.row_bytes == 0) return;
    GlobalCopy copy("DataCopy", Pipe::CopyOut, bypasses_l2);
    copy.read("source", from, 0);
    const auto width = transfer.local_row_pitch;
    for (std::uint64_t matrix = 0; matrix < transfer.matrices; ++matrix) {
        for (std::uint64_t done = 0; done < transfer.row_bytes; done += width) {
            const char* column =
                copy.touch("source", from,
                           matrix * transfer.local_matrix_pitch + done / width * transfer.local_column_pitch,
                           transfer.rows * width, false);
            char* target = static_cast<char*>(to) + matrix * transfer.global_matrix_pitch + done;
            for (std::uint64_t row = 0; row < transfer.rows; ++row)
                copy.write_row(target + row * transfer.global_row_pitch, column + row * width,
                               std::min(width, transfer.row_bytes - done));
        }
    }
    copy.charge_rows();
}

}  // namespace evokernel_emu
