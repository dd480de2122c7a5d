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

/// The rows and columns of a matrix as it is stored.
struct Stored {
    std::int64_t rows;
    std::int64_t pitch;
};

/// `part` of the matrix as it enters the product, dense and row-major.
std::vector<float> load_part(const Operation& operation, const char* name, const Matrix& matrix,
                             const Stored& stored, const Rectangle& part);

/// Stores `values` as `part` of a C that starts `offset` elements into the result.
void store_part(const Operation& operation, const MatmulResult& result, std::int64_t offset,
                const Stored& stored, const Rectangle& part, std::span<const double> values);

/// The first `bytes` from `offset` on.
char* touch_part(const Operation& operation, const char* name, const Matrix& matrix, std::int64_t offset,
                 std::uint64_t bytes, Touch touch);

Stored stored_a(const MatmulState& state);
Stored stored_b(const MatmulState& state);

/// For computing `part` of the core's share of C, and for storing it as `c_type`. docs/emulator.md says which
/// figures are published and which fitted.
void charge_product(const Operation& operation, const MatmulState& state, const Rectangle& part,
                    bool is_own_call = true);
void charge_store(const Operation& operation, const MatmulState& state, const Rectangle& part, Type c_type,
                  bool is_own_call);

}  // namespace evokernel_emu::library
