#pragma once

#include "cuda/chain.h"
#include "cuda/fragments.h"
#include "cuda/operand.h"

// A chain in which each warp has 16 rows. With two Stages, the next piece is fetched during this one.
template <int Rows, int Piece, int Depth, int Columns, class T, bool LeftAlongDepth, bool RightAlongDepth,
          bool LastAlongDepth, int Stages>
struct WarpChain {
    static constexpr int kThreads = Rows / 16 * 32;
    using Left = Tile<T, Rows, Depth, LeftAlongDepth>;
    using Right = Tile<T, Piece, Depth, RightAlongDepth>;
    using Last = Tile<T, Columns, Piece, LastAlongDepth, 16 / sizeof(T)>;

    struct Shared {
        Left left;
        Right right[Stages];
        Last last[Stages];
    };
    static constexpr int kSharedBytes = sizeof(Shared);

    // work(first, second) calls first(sums, piece_start) and then second(sums, terms) for each piece.
    template <class LeftOperand, class RightOperand, class LastOperand, class Work>
    INLINE void run(const ChainTile<Rows, Piece>& tile, LeftOperand& left, RightOperand& right,
                          LastOperand& last, Work work) {
        auto& shared = block_memory<Shared>();
        const auto fetch = [&](int slot, Index start) {
            if (start < tile.wanted.end) {
                right.fetch(shared.right[slot], start, 0);
                right.put(shared.right[slot]);
                last.fetch(shared.last[slot], 0, start);
                last.put(shared.last[slot]);
            }
            end_batch();
        };
        left.fetch(shared.left, tile.first_row, 0);
        left.put(shared.left);
        int slot = 0;
        if (Stages > 1) fetch(slot, tile.wanted.begin);

        const auto first = [&](float(&sums)[Piece / 2], Index start) {
            if constexpr (Stages == 1) {
                __syncthreads();
                fetch(0, start);
            }
            await_batches<0>();
            __syncthreads();
            if (Stages > 1) fetch(1 - slot, start + Piece);
            Strip<T, Piece> strip;
#pragma unroll
            for (int term = 0; term < Depth; term += 16) {
                const auto a =
                    Fragment<T>::template from_tile<false>(shared.left, threadIdx.x / 32 * 16, term);
#pragma unroll
                for (int column = 0; column < Piece; column += 16)
                    strip.add(column, a,
                              Fragment<T>::template from_tile<true>(shared.right[slot], column, term));
            }
#pragma unroll
            for (int at = 0; at < Piece / 2; ++at) sums[at] = strip[at];
        };
        const auto second = [&](float(&sums)[Columns / 2], const float(&terms)[Piece / 2]) {
            Strip<T, Columns> strip;
#pragma unroll
            for (int at = 0; at < Columns / 2; ++at) strip.sums[at] = sums[at];
#pragma unroll
            for (int term = 0; term < Piece; term += 16) {
                const auto a = Fragment<T>::from_sums(terms + term / 2);
#pragma unroll
                for (int column = 0; column < Columns; column += 16)
                    strip.add(column, a,
                              Fragment<T>::template from_tile<true, true>(shared.last[slot], column, term));
            }
#pragma unroll
            for (int at = 0; at < Columns / 2; ++at) sums[at] = strip[at];
            slot = (slot + 1) % Stages;
        };
        work(first, second);
    }
};
