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
        widen(type, row, floats.data(), floats.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            floats[i] = static_cast<float>(after_atomic(atomic, floats[i], values[i]));
    }
    narrow(type, floats.data(), row, floats.size());
}

char* touch_part(const Operation& operation, const char* name, const Matrix& matrix, std::int64_t offset,
                 std::uint64_t bytes, Touch touch) {
    if (matrix.place == Matrix::Place::Local)
        return operation.touch(name, matrix.local, offset, bytes, touch != Touch::Read);
    return operation.touch_global(name, static_cast<const char*>(matrix.global) + offset, bytes, touch);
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
        const char* data = touch_part(operation, name, matrix, offset, stored.width * size, Touch::Read);
        widen(matrix.type, data, matrix.is_transposed ? column.data() : &values[row * part.width],
              stored.width);
        for (std::size_t i = 0; i < column.size(); ++i) values[i * part.width + row] = column[i];
    }
    return values;
}

void store_part(const Operation& operation, const MatmulResult& result, std::int64_t offset,
                std::int64_t pitch, const Rectangle& part, std::span<const double> values) {
    const Matrix& c = result.c;
    const std::uint32_t size = size_of(c.type);
    const std::uint8_t atomic = c.place == Matrix::Place::Local ? 0 : result.atomic;
    const auto touch = atomic != 0 ? Touch::AtomicWrite : Touch::Write;
    for (std::int64_t row = 0; row < part.height; ++row) {
        const std::int64_t start = (offset + (part.top + row) * pitch + part.left) * size;
        char* data = touch_part(operation, "C", c, start, part.width * size, touch);
        store_row(c.type, atomic, values.subspan(row * part.width, part.width), data);
    }
}

}  // namespace evokernel_emu::library
