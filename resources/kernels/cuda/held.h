#pragma once

// Tensor cores leave a warp's 16 x N sums in its threads' registers, N / 2 in each. A thread has two rows,
// one in each half, which it shares with three neighbours.
INLINE int held_half(int at) {
    return at / 2 % 2;
}
INLINE int held_row(int half) { return threadIdx.x % 32 / 4 + half * 8; }
INLINE int held_column(int at) { return at / 4 * 8 + threadIdx.x % 4 * 2 + at % 2; }
