#pragma once

#include "cpu/transpose.h"

// A matrix product, cut into blocks for the second-level cache and tiles for the registers. Each step in
// depth has several taps where it is a convolution, whose rows are pixels and whose columns are channels.
struct Blocking {
    int64_t rows, columns, depth, taps;
    int tile_rows, tile_vectors;
    bool keeps_sums;  // the depth takes more than one block
    bool turns;       // the result is contiguous from row to row
    bool prefetches;

    constexpr int64_t panel_width() const { return tile_vectors * kLanes; }
    constexpr int64_t panel_size() const { return panel_width() * depth * taps; }
    constexpr int64_t padded_columns() const {
        return (columns + panel_width() - 1) / panel_width() * panel_width();
    }
    constexpr int64_t strip_rows() const { return turns ? 16 * tile_rows : tile_rows; }
};

struct Product {
    int64_t rows, columns, depth;
    int64_t column_stride, depth_stride;  // of the right operand
    int64_t run;                          // this many rows at a time are evenly spaced in the result
};

// Copies the right operand into panels, each in the order that a tile reads it, padded with zeros.
template <Blocking B, class T, class OverDepth>
INLINE void pack_panels(const Product& p, const T* right, int64_t columns, int64_t first, int64_t end,
                              OverDepth over_depth, float* panels) {
    constexpr int64_t kWidth = B.panel_width();
    const auto packed = [&](int64_t column) {
        return panels + column / kWidth * B.panel_size() + column % kWidth;
    };
    if (B.taps == 1 && p.depth_stride == 1 && p.column_stride != 1) {
        sweep<1>(columns, [&](int64_t j, auto lanes) {
            transpose_block(
                {0, end - first}, {0, lanes},
                [&](int64_t k, int64_t c, auto along) {
                    return load(right + (j + c) * p.column_stride + first + k, along);
                },
                [&](int64_t k, int64_t, Vec row, auto) { store(packed(j) + k * kWidth, row, kWhole); });
        });
        return;
    }
    int64_t k = 0;
    over_depth(first, end, [&](int64_t, int64_t place) {
        sweep<1>(columns, [&](int64_t j, auto lanes) {
            if (B.taps == 1 && p.column_stride == 1)
                __builtin_prefetch(right + place + 16 * p.depth_stride + j);
            store(packed(j) + k * kWidth, gather(right + place + j * p.column_stride, p.column_stride, lanes),
                  kWhole);
        });
        ++k;
    });
}

// One tile, with its sums in registers.
template <Blocking B, int Vectors, class T, class OverDepth>
[[gnu::noinline, gnu::flatten]] static void multiply_tile(const T* const* left_rows, const float* panel,
                                                          int64_t first, int64_t end, OverDepth over_depth,
                                                          float* sums) {
    Vec tile[B.tile_rows][Vectors] = {};
    over_depth(first, end, [&](int64_t place, int64_t) {
        Vec right[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) right[v] = load(panel + v * kLanes, kWhole);
        panel += B.panel_width();
#pragma GCC unroll 16
        for (int r = 0; r < B.tile_rows; ++r) {
            const Vec left = splat(left_rows[r][place]);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) tile[r][v] += left * right[v];
        }
    });
#pragma GCC unroll 16
    for (int r = 0; r < B.tile_rows; ++r) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            float* sum = sums + r * B.padded_columns() + v * kLanes;
            store(sum, B.keeps_sums && first > 0 ? tile[r][v] + load(sum, kWhole) : tile[r][v], kWhole);
        }
    }
}

// Hands a strip's sums to epilogue(row, column, sums, count), along a row or else down a column.
template <Blocking B, class Epilogue>
INLINE void finish_strip(const Product& p, Range rows, Range columns, const float* strip,
                               Epilogue epilogue) {
    constexpr int64_t kStride = B.padded_columns();
    if constexpr (!B.turns) {
        for (int64_t i = 0; i < rows.count; ++i)
            epilogue(rows.first + i, columns.first, strip + i * kStride, columns.count);
    } else {
        for (int64_t j = 0; j < columns.count; j += kLanes) {
            alignas(64) float turned[kLanes][B.strip_rows()];
            for (int64_t i = 0; i < rows.count; i += kLanes) {
                transpose_block(
                    {0, kLanes}, {i, kLanes},
                    [&](int64_t, int64_t row, auto) { return load(strip + row * kStride + j, kWhole); },
                    [&](int64_t c, int64_t row, Vec column, auto) {
                        store(&turned[c][row], column, kWhole);
                    });
            }
            for (int64_t i = 0, count = 0; i < rows.count; i += count) {
                count = least(rows.count - i, p.run - (rows.first + i) % p.run);
                for (int64_t c = 0; c < least(kLanes, columns.count - j); ++c)
                    epilogue(rows.first + i, columns.first + j + c, &turned[c][i], count);
            }
        }
    }
}

// One block of the result. over_depth(first, end, term) calls term(place in a left row, place in a right
// column).
template <Blocking B, class LeftRow, class R, class OverDepth, class ResultAt, class Epilogue>
INLINE void multiply_block(const Product& p, int64_t first_row, int64_t first_column, LeftRow left_row,
                                 const R* right, OverDepth over_depth, ResultAt result_at,
                                 Epilogue epilogue) {
    constexpr int64_t kStride = B.padded_columns(), kStrip = B.strip_rows(), kLine = 16;
    alignas(64) float panels[kStride * B.depth * B.taps];
    alignas(64) float sums[((B.keeps_sums ? B.rows : 0) + kStrip) * kStride];
    const int64_t end_row = least(first_row + B.rows, p.rows);
    const int64_t columns = least(B.columns, p.columns - first_column);

    for (int64_t k = 0; k < p.depth; k += B.depth) {
        const int64_t end = least(k + B.depth, p.depth);
        pack_panels<B>(p, right + first_column * p.column_stride, columns, k, end, over_depth, panels);
        for (int64_t top = first_row; top < end_row; top += kStrip) {
            const int64_t rows = least(kStrip, end_row - top);
            float* strip = sums + (B.keeps_sums ? top - first_row : 0) * kStride;
            for (int64_t i = 0; i < rows; i += B.tile_rows) {
                // Every channel is a stream of its own, and there are more than the hardware would follow.
                if (B.prefetches && (top + i) % kLine < B.tile_rows) {
                    const auto* ahead = left_row(least(top + i + 2 * kLine, p.rows - 1));
                    over_depth(k, end,
                               [&](int64_t place, int64_t) { __builtin_prefetch(ahead + place, 0, 2); });
                    for (int64_t j = 0; B.turns && j < columns; ++j)
                        __builtin_prefetch(result_at(top + i, first_column + j), 1, 2);
                }
                decltype(left_row(0)) left_rows[B.tile_rows];  // a short tile repeats its last row
                for (int r = 0; r < B.tile_rows; ++r)
                    left_rows[r] = left_row(least(top + i + r, end_row - 1));
                for (int64_t j = 0; j < columns; j += B.panel_width()) {
                    const float* panel = panels + j * B.depth * B.taps;
                    if (columns - j > B.panel_width() - kLanes) {
                        multiply_tile<B, B.tile_vectors>(left_rows, panel, k, end, over_depth,
                                                         strip + i * kStride + j);
                    } else if constexpr (B.tile_vectors > 1) {
                        multiply_tile<B, B.tile_vectors - 1>(left_rows, panel, k, end, over_depth,
                                                             strip + i * kStride + j);
                    }
                }
            }
            if (end == p.depth) finish_strip<B>(p, {top, rows}, {first_column, columns}, strip, epilogue);
        }
    }
}
