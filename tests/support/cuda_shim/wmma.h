#pragma once

// WMMA on 16 x 16 x 16 fragments. A thread holds half a row of the sums, and what it needs of both operands.
// It follows language.h.

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major {
    static unsigned at(unsigned row, unsigned column, unsigned pitch) { return row * pitch + column; }
};
struct col_major {
    static unsigned at(unsigned row, unsigned column, unsigned pitch) { return column * pitch + row; }
};
enum layout_t { mem_row_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment;
template <class T, class Layout>
struct fragment<matrix_a, 16, 16, 16, T, Layout> {
    float row[16];
};
template <class T, class Layout>
struct fragment<matrix_b, 16, 16, 16, T, Layout> {
    float columns[16][8];
};
template <>
struct fragment<accumulator, 16, 16, 16, float> {
    float sums[8];
};
using Sums = fragment<accumulator, 16, 16, 16, float>;

static unsigned own_row() { return threadIdx.x % 32 / 2; }
static unsigned own_column(unsigned j) { return threadIdx.x % 2 * 8 + j; }

template <class T>
static void check_matrix(const T* start, unsigned pitch) {
    shim::aligned(start, 32);
    shim::require(pitch * sizeof(T) % 16 == 0, "a fragment's pitch is no multiple of 16 bytes");
}

static void fill_fragment(Sums& to, float value) {
    for (float& sum : to.sums) sum = value;
}

template <class T, class Layout>
static void load_matrix_sync(fragment<matrix_a, 16, 16, 16, T, Layout>& to, const T* from, unsigned pitch) {
    check_matrix(from, pitch);
    for (unsigned k = 0; k < 16; ++k) to.row[k] = from[Layout::at(own_row(), k, pitch)];
}

template <class T, class Layout>
static void load_matrix_sync(fragment<matrix_b, 16, 16, 16, T, Layout>& to, const T* from, unsigned pitch) {
    check_matrix(from, pitch);
    for (unsigned i = 0; i < 16 * 8; ++i)
        to.columns[i / 8][i % 8] = from[Layout::at(i / 8, own_column(i % 8), pitch)];
}

template <class Left, class Right>
static void mma_sync(Sums& to, const Left& a, const Right& b, const Sums& before) {
    to = before;
    for (unsigned i = 0; i < 16 * 8; ++i) to.sums[i % 8] += a.row[i / 8] * b.columns[i / 8][i % 8];
}

static void store_matrix_sync(float* to, const Sums& from, unsigned pitch, layout_t) {
    check_matrix(to, pitch);
    for (unsigned j = 0; j < 8; ++j) to[row_major::at(own_row(), own_column(j), pitch)] = from.sums[j];
}

}  // namespace nvcuda::wmma
