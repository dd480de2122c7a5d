#pragma once

#include "cuda/held.h"
#include "math/reductions.h"

// A chain is two products with a stream between them. A block takes some rows through all their pieces, and
// what passes from the first product to the second stays in registers.

// Loops over what a thread holds: a value for the row in each `half`, or one `at` each of its columns.
#define EACH_ROW _Pragma("unroll") for (int half = 0; half < 2; ++half)
#define EACH_HELD(columns, step) \
    _Pragma("unroll") for (int at = 0, half = 0; at < columns / 2; at += step, half = held_half(at))

struct Span {
    Index begin, end;
};
INLINE Index greatest(Index a, Index b) { return a < b ? b : a; }

// The rows of a block, and the pieces that they take.
template <int Rows, int Piece> struct ChainTile {
    Index batch, first_row, rows;
    Span wanted;    // of the terms
    Span unmasked;  // for all of the rows

    // Later rows come first, since a mask most often leaves them the most to do. A few matrices at a time
    // keep their operands in L2.
    __device__ __forceinline__ ChainTile(Index batches, Index rows, Index terms)
        : rows(rows), wanted{0, terms}, unmasked{0, terms} {
        constexpr int kBand = 16;
        const Index down = (rows + Rows - 1) / Rows, band = Index(blockIdx.x) / (kBand * down);
        const Index within_band = Index(blockIdx.x) % (kBand * down);
        const Index width = batches % kBand == 0 ? kBand : least(kBand, batches - band * kBand);
        batch = band * kBand + within_band % width;
        first_row = (down - 1 - within_band / width) * Rows;
    }

    // span_of(row) gives the terms that no mask hides from it.
    template <bool Skips, class SpanOf> __device__ __forceinline__ void mask(SpanOf span_of) {
        Span any{wanted.end, 0};
        const auto meet = [&](Span some, Span all) {
            any = {least(any.begin, some.begin), greatest(any.end, some.end)};
            unmasked = {greatest(unmasked.begin, all.begin), least(unmasked.end, all.end)};
        };
#pragma unroll
        for (int first = 0; first < Rows; first += 32) {
            const Span own = span_of(least(first_row + least(first + threadIdx.x % 32, Rows - 1), rows - 1));
            meet(own, own);
        }
#pragma unroll
        for (int distance = 16; distance > 0; distance /= 2) {
            const auto other = [&](Span span) {
                return Span{__shfl_xor_sync(0xFFFFFFFF, span.begin, distance),
                            __shfl_xor_sync(0xFFFFFFFF, span.end, distance)};
            };
            const Span some = other(any);
            meet(some, other(unmasked));
        }
        if (Skips) wanted = {greatest(any.begin, 0) / Piece * Piece, least(any.end, wanted.end)};
    }

    // Whether every term of a piece counts, for every row.
    __device__ bool is_clear(Index start) const {
        return start >= unmasked.begin && start + Piece <= unmasked.end;
    }

    // A thread's rows. One past the last repeats it, and stores nothing.
    __device__ Index place(int half) const { return first_row + threadIdx.x / 32 * 16 + held_row(half); }
    __device__ bool is_live(int half) const { return rows % Rows == 0 || place(half) < rows; }
    __device__ Index row(int half) const { return is_live(half) ? place(half) : rows - 1; }
};

// Combines the values of the four threads that share each row, and gives each the result.
template <class How> INLINE void reduce_rows(float (&values)[2]) {
#pragma unroll
    for (int step = 0; step < 4; ++step)
        values[step % 2] =
            How::combine(values[step % 2], __shfl_xor_sync(0xFFFFFFFF, values[step % 2], 1 + step / 2));
}
