#pragma once

#include "cuda/bulk.h"
#include "cuda/chain.h"

// A chain in which each of Hopper's warpgroups has 64 rows. While one multiplies, another does the stages
// between its products.
template <int Rows, int Piece, int Depth, int Columns, class T, bool LeftAlongDepth, bool RightAlongDepth,
          bool LastAlongDepth, int Stages>
struct GroupChain {
    static constexpr int kGroups = Rows / 64, kThreads = (kGroups + 1) * 128;
    using Left = BulkTile<T, Rows, Depth, LeftAlongDepth>;
    using Right = BulkTile<T, Piece, Depth, RightAlongDepth>;
    using Last = BulkTile<T, Columns, Piece, LastAlongDepth>;

    struct Shared {
        Ring<Left, 1> left;
        Ring<Right, Stages> right;
        Ring<Last, Stages> last;
    };
    static constexpr int kSharedBytes = sizeof(Shared);

    // work(first, second) calls first(sums, piece_start) and then second(sums, terms) for each piece.
    template <class Work>
    INLINE void run(const ChainTile<Rows, Piece>& tile, const Matrix& left, const Matrix& right,
                          const Matrix& last, Work work) {
        auto& shared = block_memory<Shared>();
        const auto set_up = [&] {
            prefetch_map(left.map);
            prefetch_map(right.map);
            prefetch_map(last.map);
            shared.left.set_up(kGroups * 4);
            shared.right.set_up(kGroups * 4);
            shared.last.set_up(kGroups * 4);
        };
        unsigned turn = 0;
        const auto fetch = [&] {
            shared.left.fill(
                0, [&](Left& slot, Barrier& arrived) { slot.fetch(left, tile.first_row, 0, arrived); });
            for (Index start = tile.wanted.begin; start < tile.wanted.end; start += Piece, ++turn) {
                shared.right.fill(
                    turn, [&](Right& slot, Barrier& arrived) { slot.fetch(right, start, 0, arrived); });
                shared.last.fill(turn,
                                 [&](Last& slot, Barrier& arrived) { slot.fetch(last, 0, start, arrived); });
            }
        };
        share_roles<kGroups>(set_up, fetch, [&](int own_row) {
            const Left& rows = shared.left.take(0);
            const auto first = [&](float(&sums)[Piece / 2], Index) {
#pragma unroll
                for (float& sum : sums) sum = 0;
                const Right& piece = shared.right.take(turn);
                in_one_batch(sums, [&] {
#pragma unroll
                    for (int term = 0; term < Depth; term += 16)
                        group_multiply<T, Left::kIsTurned, Right::kIsTurned>(sums, rows.at(own_row, term),
                                                                             piece.at(0, term));
                });
                shared.right.give_back(turn);
            };
            const auto second = [&](float(&sums)[Columns / 2], const float(&terms)[Piece / 2]) {
                unsigned pairs[Piece / 4];
#pragma unroll
                for (int at = 0; at < Piece / 4; ++at)
                    pairs[at] = rounded_pair<T>(terms[2 * at], terms[2 * at + 1]);
                pin(pairs);
                const Last& piece = shared.last.take(turn);
                in_one_batch(sums, [&] {
#pragma unroll
                    for (int term = 0; term < Piece; term += 16)
                        group_multiply_held<T, Last::kIsTurned>(sums, pairs + term / 4, piece.at(0, term));
                });
                shared.last.give_back(turn++);
            };
            work(first, second);
        });
    }

private:
    template <int Count, class Products> INLINE void in_one_batch(float (&sums)[Count], Products products) {
        pin(sums);
        begin_products();
        products();
        end_products();
        await_products<0>();
        pin(sums);
    }
};
