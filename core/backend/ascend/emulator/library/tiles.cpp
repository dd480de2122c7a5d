#include "core/backend/ascend/emulator/library/tiles.h"

#include <algorithm>

namespace evokernel_emu::library {
namespace {

/// Every call works in rounds of at least one repeat.
constexpr std::uint64_t kLeastWorkBytes = 256;

/// Calls `visit(place, first element, elements)` for each run of elements that has no padding inside it.
template <class Visit>
void for_each_run(const Operand& tensor, const Rows& rows, Visit visit) {
    if (rows.pitch == rows.width) return visit(*tensor.place, 0, std::size_t{rows.count} * rows.width);
    for (std::size_t row = 0; row < rows.count; ++row)
        visit(after(*tensor.place, row * rows.pitch * size_of(tensor.type)), row * rows.width, rows.width);
}

}  // namespace

std::uint64_t bytes_of(const Rows& rows, Type type) {
    return rows.count == 0 ? 0 : (std::uint64_t{rows.count - 1} * rows.pitch + rows.width) * size_of(type);
}

void check_rows(const Operation& operation, const Rows& rows, Type type) {
    if (rows.count == 0 || rows.width == 0 || rows.width > rows.pitch) {
        fault("shape",
              text_of(operation.call(), " was given ", rows.count, " rows of ", rows.width,
                      " elements, padded to ", rows.pitch),
              "Fill in its shape or tiling: nothing may be zero, and the padded length is the larger");
    }
    if (rows.count > 1 && rows.pitch * size_of(type) % kBlockBytes != 0) {
        fault("alignment",
              text_of(operation.call(), "'s rows of ", rows.pitch, " elements are not whole 32-byte blocks"),
              "Pad each row in the unified buffer, as DataCopyPad does, and pass both lengths");
    }
}

std::vector<float> load(const Operation& operation, const char* name, const Operand& tensor,
                        const Rows& rows) {
    if (tensor.place == nullptr)
        return std::vector<float>(std::size_t{rows.count} * rows.width, static_cast<float>(tensor.scalar));
    std::vector<float> values;
    for_each_run(tensor, rows, [&](const Local& place, std::size_t first, std::size_t count) {
        const char* data = operation.read(name, place, count * size_of(tensor.type));
        values.resize(first + count);  // only now, since a wild count must be a finding
        widen(tensor.type, data, values.data() + first, count);
    });
    return values;
}

void store(const Operation& operation, const char* name, const Operand& tensor, const Rows& rows,
           std::span<const float> values) {
    if (tensor.place == nullptr) return;
    for_each_run(tensor, rows, [&](const Local& place, std::size_t first, std::size_t count) {
        narrow(tensor.type, values.data() + first, operation.write(name, place, count * size_of(tensor.type)),
               count);
    });
}

bool overlap(const Extent& a, const Extent& b) {
    if (a.tensor.place == nullptr || b.tensor.place == nullptr) return false;
    return a.tensor.place->data < b.tensor.place->data + b.bytes &&
           b.tensor.place->data < a.tensor.place->data + a.bytes;
}

void work_through(const Operation& operation, const Cost& cost, const Operand& work,
                  std::initializer_list<Extent> tensors) {
    const std::uint64_t bytes = tensors.begin()->bytes;
    const std::uint64_t space = work.place != nullptr ? work.place->bytes : spare_buffer().bytes;
    if (space < std::max(cost.least_work_bytes, std::min(bytes, kLeastWorkBytes))) {
        fault("work-space", text_of(operation.call(), " has only ", space, " bytes to work in"),
              work.place != nullptr
                  ? "Make sharedTmpBuffer as large as the source, or at least a few KiB"
                  : "It works in what InitBuffer leaves of the unified buffer: leave a few KiB, or pass a "
                    "sharedTmpBuffer");
    }
    const std::uint64_t used = std::min(space, bytes);
    if (std::ranges::any_of(tensors, [&](const Extent& tensor) { return overlap({work, used}, tensor); })) {
        fault("overlap", text_of(operation.call(), "'s sharedTmpBuffer overlaps one of its tensors"),
              "Give it a TBuf of its own");
    }
    if (work.place != nullptr) operation.clobber("sharedTmpBuffer", *work.place, used);
    const std::uint64_t rounds = used == 0 ? 1 : (bytes + used - 1) / used;
    operation.charge_vector(cost.calls * static_cast<double>(rounds), cost.cycles_per_repeat, bytes);
}

}  // namespace evokernel_emu::library
