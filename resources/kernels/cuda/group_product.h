#pragma once

#include "cuda/bulk.h"
#include "cuda/held.h"

// A product on Hopper's warpgroups. A block stays on its multiprocessor and takes one tile after another, so
// that the next tile's operands arrive while this one is stored.
template <int Rows, int Columns, class T, bool LeftAlongDepth, bool RightAlongDepth, int Stages>
struct GroupProduct {
    static constexpr int kGroups = Rows / 64, kThreads = (kGroups + 1) * 128, kDepth = 64;
    using Left = BulkTile<T, Rows, kDepth, LeftAlongDepth>;
    using Right = BulkTile<T, Columns, kDepth, RightAlongDepth>;

    struct Slot {
        Left left;
        Right right;
    };
    struct Shared {
        Ring<Slot, Stages> ring;
        alignas(16) float patches[kGroups * 4][8][64 + 8];  // each warp's, for its sums to leave in order
    };
    static constexpr int kSharedBytes = sizeof(Shared);

    // left(batch) and right(batch) give a Matrix. epilogue(batch, row, column, sums) gets Width columns.
    template <int Width, class LeftOf, class RightOf, class Epilogue>
    INLINE void run(Index batches, Index rows, Index columns, Index depth, LeftOf left, RightOf right,
                          Epilogue epilogue) {
        auto& shared = block_memory<Shared>();
        const auto set_up = [&] {
            prefetch_map(left(0).map);
            prefetch_map(right(0).map);
            shared.ring.set_up(kGroups * 4);
        };
        unsigned turn = 0;
        const auto fetch_tile = [&](Index batch, Index first_row, Index first_column) {
            const Matrix a = left(batch), b = right(batch);
            for (Index term = 0; term < depth; term += kDepth) {
                shared.ring.fill(turn++, [&](Slot& slot, Barrier& arrived) {
                    slot.left.fetch(a, first_row, term, arrived);
                    slot.right.fetch(b, first_column, term, arrived);
                });
            }
        };
        share_roles<kGroups>(
            set_up, [&] { each_tile(batches, rows, columns, fetch_tile); },
            [&](int own_row) {
                each_tile(batches, rows, columns, [&](Index batch, Index first_row, Index first_column) {
                    float sums[Columns / 2] = {};
                    multiply(sums, shared.ring, turn, own_row, depth);
                    hand_over<Width>(sums, shared, [&](int row, int column, auto some) {
                        if ((rows % Rows == 0 || first_row + row < rows) &&
                            (columns % Columns == 0 || first_column + column < columns))
                            epilogue(batch, first_row + row, first_column + column, some);
                    });
                });
            });
    }

private:
    // Down a band of rows and then across, so that the tiles in hand at one time share their operands in L2.
    template <class Visit> INLINE void each_tile(Index batches, Index rows, Index columns, Visit visit) {
        constexpr int kBand = 16;
        const Index down = (rows + Rows - 1) / Rows, across = (columns + Columns - 1) / Columns;
        for (Index tile = blockIdx.x; tile < batches * down * across; tile += gridDim.x) {
            const Index band = tile % (down * across) / (kBand * across);
            const Index within_band = tile % (down * across) % (kBand * across);
            const Index height = down % kBand == 0 ? kBand : least(kBand, down - band * kBand);
            visit(tile / (down * across), (band * kBand + within_band % height) * Rows,
                  within_band / height * Columns);
        }
    }

    INLINE void multiply(float (&sums)[Columns / 2], Ring<Slot, Stages>& ring, unsigned& turn,
                               int own_row, Index depth) {
        pin(sums);
#pragma unroll 1
        for (Index first = 0; first < depth; first += kDepth, ++turn) {
            const Slot& slot = ring.take(turn);
            begin_products();
#pragma unroll
            for (int term = 0; term < kDepth; term += 16)
                group_multiply<T, Left::kIsTurned, Right::kIsTurned>(sums, slot.left.at(own_row, term),
                                                                     slot.right.at(0, term));
            end_products();
            await_products<1>();
            if (first > 0) ring.give_back(turn - 1);
        }
        await_products<0>();
        pin(sums);
        ring.give_back(turn - 1);
    }

    template <int Width, class Visit>
    INLINE void hand_over(const float (&sums)[Columns / 2], Shared& shared, Visit visit) {
        const int warp = threadIdx.x / 32;
        auto& patch = shared.patches[warp];
#pragma unroll
        for (int piece = 0; piece < Columns / 32; ++piece) {
            const int half = piece % 2, first = piece / 2 * 32;
            __syncwarp();
#pragma unroll
            for (int at = 0; at < 32; at += 4)
                store(&patch[held_row(0)][held_column(at)],
                      Lanes<2>{{sums[first + at + 2 * half], sums[first + at + 2 * half + 1]}});
            __syncwarp();
#pragma unroll 2
            for (int trip = 0; trip < 16 / Width; ++trip) {
                const int item = (trip * 32 + threadIdx.x % 32) * Width;
                visit(warp * 16 + half * 8 + item / 64, 2 * first + item % 64,
                      plain(load<Width>(&patch[item / 64][item % 64])));
            }
        }
    }
};
