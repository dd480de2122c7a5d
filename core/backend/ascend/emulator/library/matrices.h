#pragma once

#include <span>
#include <vector>

#include "core/backend/ascend/emulator/operation.h"
#include "lib/matmul_state.h"

/// The parts of a Matmul: checked moves of rectangles, their product, and its modelled time.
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

/// c += a b, all dense and row-major. Sums are in float over short stretches of k, which is exact for 8-bit
/// whole numbers.
void multiply_add(const float* a, const float* b, double* c, std::size_t m, std::size_t n, std::size_t k);

/// For computing `part` of the core's share of C, and for storing it as `c_type`. docs/emulator.md says which
/// figures are published and which fitted.
void charge_product(const Operation& operation, const MatmulState& state, const Rectangle& part);
void charge_store(const Operation& operation, const Rectangle& part, Type c_type, bool is_own_call);

}  // namespace evokernel_emu::library
