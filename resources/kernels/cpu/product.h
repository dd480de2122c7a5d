#pragma once

#include "cpu/transpose.h"

// A matrix product, cut into blocks for the second-level cache and tiles for the registers. Each step in
// depth has several taps where it is a convolution, whose rows are pixels and whose columns are channels.
struct Blocking {
    int64_t rows, columns, depth, taps;
    int tile_rows, tile_vectors;
    bool keeps_sums;   // the depth takes more than one block
    bool turns;        // the result is contiguous from row to row
    bool turns_right;  // the right operand is contiguous in depth
    bool prefetches;
    int64_t left_stride;  // from one step in depth to the next, or 0 if that varies
    int in_lane = 1;      // steps in depth that one instruction takes

    constexpr int64_t panel_width() const { return tile_vectors * kLanes; }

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

// The right operand is a pointer, a function right(column, lanes, indices of depth...), or else this.
struct Packed {
    const float* panels;
};

// How a lane takes so many terms. Those of more than one keep other bits than a float's in a Vec.
template <int kInLane> struct Dot;
template <> struct Dot<1> {
    INLINE Vec as_packed(Vec right) { return right; }
    template <class Term> INLINE Vec joined(Term term) { return term(0); }
    template <int64_t, class T> INLINE Vec left_at(const T* left) { return splat(*left); }
    INLINE Vec add(Vec sums, Vec left, Vec right) { return sums + left * right; }
    INLINE int32_t start_of(const void*, int64_t, int64_t) { return 0; }
    INLINE Vec sums_from(int32_t) { return Vec{}; }
    INLINE Vec result_of(Vec sums) { return sums; }
};

template <class Lanes> INLINE Vec load_lanes(const void* from, Lanes lanes) {
    Vec x{};
    __builtin_memcpy(&x, from, 4 * lanes);
    return x;
}

// Copies the right operand into panels, each in the order that a tile reads it, padded with zeros.
template <Blocking B, class Right, class OverDepth>
INLINE void pack_panels(const Product& p, Right right, Range columns, int64_t first, int64_t end,
                              OverDepth over_depth, float* panels, int64_t panel_size) {
    using How = Dot<B.in_lane>;
    constexpr int64_t kWidth = B.panel_width();
    const auto packed = [&](int64_t column) {
        return panels + column / kWidth * panel_size + column % kWidth;
    };
    if constexpr (B.turns_right) {
        sweep<1>(columns.count, [&](int64_t j, auto lanes) {
            transpose_block(
                {0, (end - first) / B.in_lane}, {columns.first + j, lanes},
                [&](int64_t k, int64_t column, auto along) {
                    if constexpr (B.in_lane > 1)
                        return How::as_packed(
                            load_lanes(right + column * p.column_stride + first + k * B.in_lane, along));
                    else if constexpr (std::is_pointer_v<Right>)
                        return load(right + column * p.column_stride + first + k, along);
                    else
                        return right(column, along, first + k);
                },
                [&](int64_t k, int64_t, Vec row, auto) { store(packed(j) + k * kWidth, row, kWhole); });
        });
    } else {
        int64_t k = 0;
        over_depth(first, end, [&](int64_t, int64_t place, auto... depth) {
            sweep<1>(columns.count, [&](int64_t j, auto lanes) {
                if constexpr (std::is_pointer_v<Right>) {
                    const auto* from = right + place + (columns.first + j) * p.column_stride;
                    if (B.taps == 1 && p.column_stride == 1) __builtin_prefetch(from + 16 * p.depth_stride);
                    const Vec terms = How::joined(
                        [&](int i) { return gather(from + i * p.depth_stride, p.column_stride, lanes); });
                    store(packed(j) + k * kWidth, How::as_packed(terms), kWhole);
                } else {
                    store(packed(j) + k * kWidth, right(columns.first + j, lanes, depth...), kWhole);
                }
            });
            ++k;
        });
    }
}

// Packs all of the right operand, once.
template <Blocking B, class Right, class OverDepth>
INLINE void pack_whole(const Product& p, Right right, OverDepth over_depth, float* panels,
                             bool in_parallel) {
    constexpr int64_t kWidth = B.panel_width();
#pragma omp parallel for if (in_parallel)
    for (int64_t column = 0; column < p.columns; column += kWidth)
        pack_panels<B>(p, right, {column, least(kWidth, p.columns - column)}, 0, p.depth, over_depth,
                       panels + column * (p.depth / B.in_lane) * B.taps, 0);
}

// For a left operand that is padded or computed. of_row(row) gives a function of the lanes and the indices of
// depth, and is_whole(row) says whether the row can be read where it lies all the same.
template <class OfRow, class IsWhole> struct Computed {
    OfRow of_row;
    IsWhole is_whole;
};
template <class OfRow, class IsWhole> Computed(OfRow, IsWhole) -> Computed<OfRow, IsWhole>;

template <Blocking B, class Element, class OverDepth>
INLINE void compute_row(Element element, int64_t first, int64_t end, OverDepth over_depth, float* row) {
    if constexpr (B.taps == 1)
        sweep<1>(end - first,
                 [&](int64_t k, auto lanes) { store(row + k, element(lanes, first + k), lanes); });
    else
        over_depth(first, end, [&](int64_t, int64_t, auto... depth) { *row++ = element(1, depth...)[0]; });
}

// One tile, with its sums in registers.
template <Blocking B, int Vectors, class T, class OverDepth>
[[gnu::noinline, gnu::flatten]] static void multiply_tile(const T* const* left_rows, const int32_t* starts,
                                                          const float* panel, int64_t first, int64_t end,
                                                          OverDepth over_depth, float* sums) {
    using How = Dot<B.in_lane>;
    decltype(How::sums_from(0)) tile[B.tile_rows][Vectors];
#pragma GCC unroll 16
    for (int r = 0; r < B.tile_rows; ++r) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) tile[r][v] = How::sums_from(starts[r]);
    }
    over_depth(first, end, [&](int64_t place, int64_t, auto...) {
        Vec right[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) right[v] = load(panel + v * kLanes, kWhole);
        panel += B.panel_width();
#pragma GCC unroll 16
        for (int r = 0; r < B.tile_rows; ++r) {
            const Vec left = How::template left_at<B.left_stride>(left_rows[r] + place);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) tile[r][v] = How::add(tile[r][v], left, right[v]);
        }
    });
#pragma GCC unroll 16
    for (int r = 0; r < B.tile_rows; ++r) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            float* sum = sums + r * B.padded_columns() + v * kLanes;
            const Vec own = How::result_of(tile[r][v]);
            store(sum, B.keeps_sums && first > 0 ? own + load(sum, kWhole) : own, kWhole);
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

// The tiles of some rows, across a block's columns.
template <Blocking B, class T, class OverDepth>
INLINE void multiply_rows(const T* const* left_rows, const float* panels, int64_t panel_size,
                                int64_t columns, int64_t first, int64_t end, OverDepth over_depth,
                                float* sums) {
    int32_t starts[B.tile_rows];
    for (int r = 0; r < B.tile_rows; ++r) starts[r] = Dot<B.in_lane>::start_of(left_rows[r], first, end);
    for (int64_t j = 0; j < columns; j += B.panel_width(), panels += panel_size) {
        if (columns - j > B.panel_width() - kLanes)
            multiply_tile<B, B.tile_vectors>(left_rows, starts, panels, first, end, over_depth, sums + j);
        else if constexpr (B.tile_vectors > 1)
            multiply_tile<B, B.tile_vectors - 1>(left_rows, starts, panels, first, end, over_depth, sums + j);
    }
}

// One block of the result. over_depth(first, end, term) calls term(place in a left row, place in a right
// column), with the indices of depth too if an operand is computed.
template <Blocking B, class LeftRow, class Right, class OverDepth, class ResultAt, class Epilogue,
          class Left = std::nullptr_t>
INLINE void multiply_block(const Product& p, int64_t first_row, int64_t first_column, LeftRow left_row,
                                 Right right, OverDepth over_depth, ResultAt result_at, Epilogue epilogue,
                                 Left left = nullptr) {
    constexpr int64_t kStride = B.padded_columns(), kStrip = B.strip_rows(), kWidth = B.panel_width(),
                      kLine = 16;
    constexpr bool kIsPacked = std::is_same_v<Right, Packed>;
    alignas(64) float own_panels[kIsPacked ? 1 : kStride * B.depth / B.in_lane * B.taps];
    alignas(64) float sums[((B.keeps_sums ? B.rows : 0) + kStrip) * kStride];
    const int64_t end_row = least(first_row + B.rows, p.rows);
    int64_t end_column = first_column + B.columns;
    if (kIsPacked) {  // it takes the panels that start within it
        first_column = (first_column + kWidth - 1) / kWidth * kWidth;
        end_column = (end_column + kWidth - 1) / kWidth * kWidth;
        if (first_column >= least(end_column, p.columns)) return;
    }
    const int64_t columns = least(end_column, p.columns) - first_column;
    const int64_t panel_size = kWidth * (kIsPacked ? p.depth : B.depth) / B.in_lane * B.taps;

    for (int64_t k = 0; k < p.depth; k += B.depth) {
        const int64_t end = least(k + B.depth, p.depth);
        const float* panels = own_panels;
        if constexpr (kIsPacked)
            panels = right.panels + (first_column * p.depth + k * kWidth) / B.in_lane * B.taps;
        else
            pack_panels<B>(p, right, {first_column, columns}, k, end, over_depth, own_panels, panel_size);
        for (int64_t top = first_row; top < end_row; top += kStrip) {
            const int64_t rows = least(kStrip, end_row - top);
            float* strip = sums + (B.keeps_sums ? top - first_row : 0) * kStride;
            for (int64_t i = 0; i < rows; i += B.tile_rows) {
                // Every channel is a stream of its own, and there are more than the hardware would follow.
                if (B.prefetches && (top + i) % kLine < B.tile_rows) {
                    const auto* ahead = left_row(least(top + i + 2 * kLine, p.rows - 1));
                    over_depth(k, end, [&](int64_t place, int64_t, auto...) {
                        __builtin_prefetch(ahead + place, 0, 2);
                    });
                    for (int64_t j = 0; B.turns && j < columns; ++j)
                        __builtin_prefetch(result_at(top + i, first_column + j), 1, 2);
                }
                // Past the end, it is the last row again.
                const auto row_at = [&](int r) { return least(top + i + r, end_row - 1); };
                const auto multiply_computed = [&](auto of_row) {
                    alignas(64) float computed[B.tile_rows][B.depth * B.taps];
                    const float* left_rows[B.tile_rows];
                    for (int r = 0; r < B.tile_rows; ++r) {
                        compute_row<B>(of_row(row_at(r)), k, end, over_depth, computed[r]);
                        left_rows[r] = computed[r];
                    }
                    const auto in_order = [](int64_t from, int64_t to, auto term) {
#pragma GCC unroll 4
                        for (int64_t place = 0; place < (to - from) * B.taps; ++place) term(place, 0);
                    };
                    multiply_rows<B>(left_rows, panels, panel_size, columns, k, end, in_order,
                                     strip + i * kStride);
                };
                if constexpr (!std::is_null_pointer_v<Left>) {
                    bool are_whole = true;
                    for (int r = 0; r < B.tile_rows; ++r) are_whole = are_whole && left.is_whole(row_at(r));
                    if (!are_whole) {
                        multiply_computed(left.of_row);
                        continue;
                    }
                } else if constexpr (sizeof(*left_row(0)) < 4 && B.in_lane * B.taps * B.left_stride == 1) {
                    // Vectors widen a row faster than each tile would, an element at a time.
                    multiply_computed([&](int64_t row) {
                        return
                            [from = left_row(row)](auto lanes, int64_t at) { return load(from + at, lanes); };
                    });
                    continue;
                }
                decltype(left_row(0)) left_rows[B.tile_rows];
                for (int r = 0; r < B.tile_rows; ++r) left_rows[r] = left_row(row_at(r));
                multiply_rows<B>(left_rows, panels, panel_size, columns, k, end, over_depth,
                                 strip + i * kStride);
            }
            if (end == p.depth) finish_strip<B>(p, {top, rows}, {first_column, columns}, strip, epilogue);
        }
    }
}
