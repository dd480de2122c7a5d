#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/library/tiles.h"

namespace evokernel_emu::library {

void select_by_bytes(const Rows& rows, uint32_t mask_pitch, const Operand& work, const Operand& dst,
                     const Operand& unmarked, const Operand& marked, const Operand& mask) {
    const Operation operation("SelectWithBytesMask", Pipe::Vector);
    check_rows(operation, rows, dst.type);
    auto values = load(operation, "source", unmarked, rows);
    const auto others = load(operation, "second source", marked, rows);
    const auto marks = load(operation, "mask", mask, {rows.count, mask_pitch, rows.width});
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = marks[i] != 0 ? others[i] : values[i];
    work_through(operation, {4, 5}, work, {{dst, bytes_of(rows, dst.type)}});
    store(operation, "result", dst, rows, values);
}

void top_k(const TopK& call) {
    const Operation operation("TopK", Pipe::Vector);
    const Rows& rows = call.rows;
    check_rows(operation, rows, call.src.type);
    if (rows.pitch % 32 != 0 || call.count == 0 || call.count > rows.width) {
        fault("shape",
              text_of("TopK is asked for ", call.count, " of ", rows.width, " elements, padded to ",
                      rows.pitch),
              "Pad rows to a multiple of 32, and keep k from 1 to n");
    }
    const auto values = load(operation, "source", call.src, rows);
    const auto finished = load(operation, "finish", call.finished, one_row(rows.count));
    const auto* given = reinterpret_cast<const std::int32_t*>(
        call.src_indices.place == nullptr
            ? nullptr
            : operation.read("source indices", *call.src_indices.place, rows.width * std::uint64_t{4}));
    const double passes = 2 + std::ceil(std::log2(rows.pitch / 32.0) / 2);
    const double lanes = static_cast<double>(kRepeatBytes) / size_of(call.src.type);
    work_through(operation, {passes * rows.count, passes * lanes / costs::kSortedPerCycle}, call.work,
                 {{call.src, bytes_of(rows, call.src.type)}});

    // Each row of either result starts on a block.
    const auto pitch = [&](Type type) {
        return (call.count * size_of(type) + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    };
    std::vector<float> kept;
    std::vector<std::int32_t> order(rows.width);
    for (std::uint64_t row = 0; row < rows.count; ++row) {
        const float* own = &values[row * rows.width];
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, [&](std::int32_t a, std::int32_t b) {
            return !std::isnan(own[b]) &&
                   (std::isnan(own[a]) || (call.takes_largest ? own[a] > own[b] : own[a] < own[b]));
        });
        auto* indices = reinterpret_cast<std::int32_t*>(operation.write(
            "indices", after(*call.indices.place, row * pitch(Type::Int32)), call.count * std::uint64_t{4}));
        for (std::size_t i = 0; i < call.count; ++i) {
            kept.push_back(own[order[i]]);
            indices[i] = finished[row] != 0 ? static_cast<std::int32_t>(rows.width)
                         : given != nullptr ? given[order[i]]
                                            : order[i];
        }
    }
    store(operation, "values", call.values,
          {rows.count, pitch(call.values.type) / size_of(call.values.type), call.count}, kept);
}

}  // namespace evokernel_emu::library
