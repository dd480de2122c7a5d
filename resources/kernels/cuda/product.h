#pragma once

#include "cuda/operand.h"

// A block's tile of a product, on float or tensor Cores. Stages tiles of each operand are in shared memory,
// or on their way there. A cluster of Blocks shares the depth, of which each takes Share terms.
template <class Cores, bool LeftAlongDepth, bool RightAlongDepth, int Stages, int Blocks = 1, int Share = 0>
struct BlockProduct {
    static constexpr int kRows = Cores::kRows, kColumns = Cores::kColumns, kThreads = Cores::kThreads;
    using Left = typename Cores::template TileOf<kRows, LeftAlongDepth>;
    using Right = typename Cores::template TileOf<kColumns, RightAlongDepth>;
    static constexpr int kDepth = Left::kDepth;

    struct Operands {
        Left left[Stages];
        Right right[Stages];
    };
    struct alignas(16) Sums {
        float values[kRows][kColumns + 8];
    };
    static constexpr int kSharedBytes = sizeof(Operands) > sizeof(Sums) ? sizeof(Operands) : sizeof(Sums);

    INLINE Index tile() { return blockIdx.x / Blocks; }
    INLINE int rank() { return blockIdx.x % Blocks; }

    // Hands the sums to epilogue(row, column, sums), Width columns at a time.
    template <int Width, class LeftOperand, class RightOperand, class Epilogue>
    INLINE void run(LeftOperand& left, RightOperand& right, Index first_row, Index first_column,
                          Epilogue epilogue) {
        Cores cores;
        multiply(cores, left, right, first_row, first_column);
        auto& sums = block_memory<Sums>().values;
        __syncthreads();
        cores.put(sums);
        sync();
        constexpr int kItems = kRows * kColumns / Width;
#pragma unroll 4
        for (int first = 0; first < kItems; first += Blocks * kThreads) {
            const int item = first + rank() * kThreads + threadIdx.x;
            const int row = item / (kColumns / Width), column = item % (kColumns / Width) * Width;
            if (item >= kItems || first_row + row >= left.lines || first_column + column >= right.lines)
                continue;
            epilogue(first_row + row, first_column + column, plain(total<Width>(&sums[row][column])));
        }
        if (Blocks > 1) sync();  // a block's memory goes when it ends
    }

private:
    INLINE void sync() {
        if constexpr (Blocks > 1)
            sync_cluster();
        else
            __syncthreads();
    }

    template <int Width> INLINE Lanes<Width> total(const float* own) {
        if constexpr (Blocks == 1) {
            return load<Width>(own);
        } else {
            auto sums = filled<Width>(0);
#pragma unroll
            for (int block = 0; block < Blocks; ++block) {
                const auto more = load<Width>(of_block(block, own));
#pragma unroll
                for (int lane = 0; lane < Width; ++lane) sums[lane] += more[lane];
            }
            return sums;
        }
    }

    template <class LeftOperand, class RightOperand>
    INLINE void multiply(Cores& cores, LeftOperand& left, RightOperand& right, Index first_row,
                               Index first_column) {
        static_assert(Share % kDepth == 0);
        auto& tiles = block_memory<Operands>();
        const Index begin = rank() * Share, end = Blocks == 1 ? left.depth : least(begin + Share, left.depth);
        const auto fetch = [&](int slot, Index term) {
            if (term < end) {
                left.fetch(tiles.left[slot], first_row, term);
                right.fetch(tiles.right[slot], first_column, term);
            }
            end_batch();
        };
        const auto put = [&](int slot, Index term) {
            if (term >= end) return;
            left.put(tiles.left[slot]);
            right.put(tiles.right[slot]);
        };
#pragma unroll 1
        for (int slot = 0; slot + 1 < Stages; ++slot) {
            fetch(slot, begin + slot * kDepth);
            put(slot, begin + slot * kDepth);
        }
        int slot = 0, free = Stages - 1;
#pragma unroll 1
        for (Index term = begin; term < end; term += kDepth) {
            const Index ahead = term + (Stages - 1) * kDepth;
            if constexpr (Stages == 1) {
                __syncthreads();
                fetch(0, term);
                put(0, term);
            }
            await_batches<Stages == 1 ? 0 : Stages - 2>();
            __syncthreads();
            if (Stages > 1) fetch(free, ahead);
            cores.accumulate(tiles.left[slot], tiles.right[slot]);
            if (Stages > 1) put(free, ahead);
            free = slot;
            slot = slot + 1 == Stages ? 0 : slot + 1;
        }
    }
};
