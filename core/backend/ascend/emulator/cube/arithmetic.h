#pragma once

#include <span>

#include "core/backend/ascend/emulator/operation.h"

/// What the cube's own instructions and Matmul share.
namespace evokernel_emu {

/// c += a b, all dense and row-major. Sums are in float over short stretches of k, which is exact for 8-bit
/// whole numbers.
void multiply_add(const float* a, const float* b, double* c, std::size_t m, std::size_t n, std::size_t k);

/// HF32 keeps eleven bits after the point.
void round_to_hf32(std::span<float> values);

double products_per_cycle(Type type, bool is_hf32);

/// Applies a word of quantisation: a scale of 19 bits, a shift for whole numbers, and an offset for bytes.
double quantised(double sum, std::uint64_t word, Type to);

}  // namespace evokernel_emu
