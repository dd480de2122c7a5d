#include "core/backend/ascend/emulator/library/matrices.h"

#include <algorithm>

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
        to_floats(type, row, floats.data(), floats.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            floats[i] = static_cast<float>(after_atomic(atomic, floats[i], values[i]));
    }
    from_floats(type, floats.data(), row, floats.size());
}

}  // namespace

std::vector<float> load_part(const Operation& operation, const char* name, const Matrix& matrix,
                             std::int64_t pitch, const Rectangle& part) {
    std::vector<float> values(part.height * part.width, matrix.scalar);
    if (matrix.place == Matrix::Place::Scalar) return values;
    const Rectangle stored =
        matrix.is_transposed ? Rectangle{part.left, part.top, part.width, part.height} : part;
    const std::uint32_t size = size_of(matrix.type);
    std::vector<float> column(matrix.is_transposed ? stored.width : 0);
    for (std::int64_t row = 0; row < stored.height; ++row) {
        const std::int64_t offset = ((stored.top + row) * pitch + stored.left) * size;
        const char* data = matrix.place == Matrix::Place::Global
                               ? operation.read_global(name, static_cast<const char*>(matrix.global) + offset,
                                                       stored.width * size)
                               : operation.touch(name, matrix.local, offset, stored.width * size, false);
        to_floats(matrix.type, data, matrix.is_transposed ? column.data() : &values[row * part.width],
                  stored.width);
        for (std::size_t i = 0; i < column.size(); ++i) values[i * part.width + row] = column[i];
    }
    return values;
}

void store_part(const Operation& operation, const MatmulResult& result, std::int64_t offset,
                std::int64_t pitch, const Rectangle& part, std::span<const double> values) {
    const Matrix& c = result.c;
    const std::uint32_t size = size_of(c.type);
    const std::uint64_t bytes = part.width * size;
    const bool is_local = c.place == Matrix::Place::Local;
    const std::uint8_t atomic = is_local ? 0 : result.atomic;
    for (std::int64_t row = 0; row < part.height; ++row) {
        const std::int64_t start = (offset + (part.top + row) * pitch + part.left) * size;
        char* global = is_local ? nullptr : static_cast<char*>(const_cast<void*>(c.global)) + start;
        char* data = is_local      ? operation.touch("C", c.local, start, bytes, true)
                     : atomic != 0 ? operation.update_global("C", global, bytes)
                                   : operation.write_global("C", global, bytes);
        store_row(c.type, atomic, values.subspan(row * part.width, part.width), data);
    }
}

}  // namespace evokernel_emu::library
