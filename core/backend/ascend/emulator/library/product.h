#pragma once

#include <cstddef>

namespace evokernel_emu::library {

/// c += a b, all dense and row-major. Sums are in float over short stretches of k, which is exact for 8-bit
/// whole numbers.
void multiply_add(const float* a, const float* b, double* c, std::size_t m, std::size_t n, std::size_t k);

}  // namespace evokernel_emu::library
