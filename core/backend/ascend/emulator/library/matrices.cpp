#include "core/backend/ascend/emulator/library/matrices.h"

#include <algorithm>

#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu::library {
namespace {

double after_atomic(std::uint8_t atomic, double old_value, double value) {
    return atomic == 1   ? old_value + value
           : atomic == 2 ? std::max(old_value, value)
                         : std::min(old_value, value);
}

void store_row(Type type, std::uint8_t atomic, std::span<const double> values, char* row) {
    if (type == Type::Int32) {
        auto* whole = reinterpret_cast<std::int32_t*>(row);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double value = atomic == 0 ? values[i] : after_atomic(atomic, whole[i], values[i]);
            whole[i] = static_cast<std::int32_t>(static_cast<std::int64_t>(value));
        }
        return;
    }
    std::vector<float> floats(values.begin(), values.end());
    if (atomic != 0) {
        widen(type, row, floats.data(), floats.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            floats[i] = static_cast<float>(after_atomic(atomic, floats[i], values[i]));
    }
    narrow(type, floats.data(), row, floats.size());
}

/// Calls `visit(element in memory, row, column, count)` for each run of `part` that lies side by side.
template <class Visit>
void for_each_run(const Matrix& matrix, std::int64_t block_width, const Stored& stored, const Rectangle& part,
                  Visit visit) {
    const auto panel = (stored.rows + 15) / 16 * 16 * block_width;
    for (std::int64_t row = 0; row < part.height; ++row) {
        for (std::int64_t column = 0, count = 0; column < part.width; column += count) {
            const auto at = part.left + column;
            count = matrix.is_nz ? std::min(block_width - at % block_width, part.width - column) : part.width;
            visit(matrix.is_nz ? at / block_width * panel + (part.top + row) * block_width + at % block_width
                               : (part.top + row) * stored.pitch + at,
                  row, column, count);
        }
    }
}

}  // namespace

char* touch_part(const Operation& operation, const char* name, const Matrix& matrix, std::int64_t offset,
                 std::uint64_t bytes, Touch touch) {
    if (matrix.place == Matrix::Place::Local)
        return operation.touch(name, matrix.local, offset, bytes, touch != Touch::Read);
    return operation.touch_global(name, static_cast<const char*>(matrix.global) + offset, bytes, touch);
}

Stored stored_a(const MatmulState& state) {
    const auto& tiling = state.tiling;
    return state.a.is_transposed ? Stored{tiling.Ka, tiling.M} : Stored{tiling.M, tiling.Ka};
}

Stored stored_b(const MatmulState& state) {
    const auto& tiling = state.tiling;
    return state.b.is_transposed ? Stored{tiling.N, tiling.Kb} : Stored{tiling.Kb, tiling.N};
}

std::vector<float> load_part(const Operation& operation, const char* name, const Matrix& matrix,
                             const Stored& stored, const Rectangle& part) {
    const bool has_values = global_memory.holds_data;
    std::vector<float> values(has_values ? part.height * part.width : 0, matrix.scalar);
    if (matrix.place == Matrix::Place::Scalar) return values;
    const Rectangle read =
        matrix.is_transposed ? Rectangle{part.left, part.top, part.width, part.height} : part;
    const std::int64_t size = size_of(matrix.type);
    std::vector<float> turned(matrix.is_transposed ? read.width : 0);
    for_each_run(matrix, 32 / size, stored, read,
                 [&](std::int64_t start, std::int64_t row, std::int64_t column, std::int64_t count) {
                     const char* data =
                         touch_part(operation, name, matrix, start * size, count * size, Touch::Read);
                     if (!has_values) return;
                     widen(matrix.type, data,
                           matrix.is_transposed ? turned.data() : &values[row * part.width + column], count);
                     for (std::int64_t i = 0; matrix.is_transposed && i < count; ++i)
                         values[(column + i) * part.width + row] = turned[i];
                 });
    return values;
}

void store_part(const Operation& operation, const MatmulResult& result, std::int64_t offset,
                const Stored& stored, const Rectangle& part, std::span<const double> values) {
    const Matrix& c = result.c;
    const std::int64_t size = size_of(c.type);
    const std::uint8_t atomic = c.place == Matrix::Place::Local ? 0 : result.atomic;
    const auto touch = atomic != 0 ? Touch::AtomicWrite : Touch::Write;
    for_each_run(c, size == 1 ? 32 : 16, stored, part,
                 [&](std::int64_t start, std::int64_t row, std::int64_t column, std::int64_t count) {
                     char* data = touch_part(operation, "C", c, (offset + start) * size, count * size, touch);
                     if (global_memory.holds_data)
                         store_row(c.type, atomic, values.subspan(row * part.width + column, count), data);
                 });
}

}  // namespace evokernel_emu::library
