#include "core/backend/ascend/emulator/cube/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#if defined(__x86_64__)
#define FOR_EACH_MACHINE [[gnu::target_clones("avx", "default")]]
#else
#define FOR_EACH_MACHINE
#endif

namespace evokernel_emu {
namespace {

constexpr std::size_t kRows = 6;
constexpr std::size_t kColumns = 16;
constexpr std::size_t kDepth = 256;

using Lanes = float __attribute__((vector_size(32), aligned(4)));

/// One register tile: `rows` of a against a panel of b that is kColumns wide.
FOR_EACH_MACHINE void multiply_tile(const float* const* rows, const float* panel, std::size_t depth,
                                    float* tile) {
    Lanes sums[kRows][2] = {};
    for (std::size_t step = 0; step < depth; ++step) {
        const auto* b = reinterpret_cast<const Lanes*>(panel + step * kColumns);
#pragma GCC unroll 6
        for (std::size_t row = 0; row < kRows; ++row) {
            sums[row][0] += rows[row][step] * b[0];
            sums[row][1] += rows[row][step] * b[1];
        }
    }
    std::memcpy(tile, sums, sizeof sums);
}

}  // namespace

void multiply_add(const float* a, const float* b, double* c, std::size_t m, std::size_t n, std::size_t k) {
    std::vector<float> panel(kDepth * kColumns);
    for (std::size_t first = 0; first < k; first += kDepth) {
        const std::size_t depth = std::min(kDepth, k - first);
        for (std::size_t left = 0; left < n; left += kColumns) {
            const std::size_t width = std::min(kColumns, n - left);
            for (std::size_t step = 0; step < depth; ++step)
                std::copy_n(b + (first + step) * n + left, width, &panel[step * kColumns]);
            for (std::size_t top = 0; top < m; top += kRows) {
                const float* rows[kRows];
                for (std::size_t row = 0; row < kRows; ++row)
                    rows[row] = a + std::min(top + row, m - 1) * k + first;
                float tile[kRows * kColumns];
                multiply_tile(rows, panel.data(), depth, tile);
                for (std::size_t row = 0; row < std::min(kRows, m - top); ++row) {
                    for (std::size_t i = 0; i < width; ++i)
                        c[(top + row) * n + left + i] += tile[row * kColumns + i];
                }
            }
        }
    }
}

void round_to_hf32(std::span<float> values) {
    for (float& value : values)
        value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x800) & ~0xFFFU);
}

double products_per_cycle(Type type, bool is_hf32) {
    if (type == Type::Float) return is_hf32 ? 2048 : 1024;
    return type == Type::Int8 ? 8192 : 4096;
}

double quantised(double sum, std::uint64_t word, Type to) {
    if ((word >> 36 & 1) != 0)
        sum = std::clamp<double>(std::floor(std::ldexp(sum, -1 - static_cast<int>(word >> 32 & 15))),
                                 INT16_MIN, INT16_MAX);
    const double scaled = sum * std::bit_cast<float>(static_cast<std::uint32_t>(word) & ~0x1FFFU);
    return size_of(to) > 1
               ? scaled
               : std::rint(scaled) + static_cast<double>(static_cast<std::int64_t>(word << 18) >> 55);
}

}  // namespace evokernel_emu
