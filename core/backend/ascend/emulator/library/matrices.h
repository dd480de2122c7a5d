#pragma once

#include <span>
#include <vector>

#include "core/backend/ascend/emulator/operation.h"
#include "lib/matmul_state.h"

/// Moves rectangles of a Matmul's matrices, with every access checked.
namespace evokernel_emu::library {

struct Rectangle {
    std::int64_t top;
    std::int64_t left;
    std::int64_t height;
    std::int64_t width;
};

/// `part` of the matrix as it enters the product, dense and row-major. `pitch` is that of its stored rows.
std::vector<float> load_part(const Operation& operation, const char* name, const Matrix& matrix,
                             std::int64_t pitch, const Rectangle& part);

/// Stores `values` as `part` of a C that starts `offset` elements into the result.
void store_part(const Operation& operation, const MatmulResult& result, std::int64_t offset,
                std::int64_t pitch, const Rectangle& part, std::span<const double> values);

}  // namespace evokernel_emu::library
