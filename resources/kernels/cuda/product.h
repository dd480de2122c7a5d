#pragma once

#include "cuda/lanes.h"

// A thread's share of an operand's tile, on its way from global to shared memory. The tile has Lines lines,
// which are the product's rows or columns. Neighbouring threads load along the depth or along the lines,
// whichever is contiguous.
template <class Engine, int Lines, bool AlongDepth, int Width, class T> struct Operand {
    using Tile = typename Engine::template Tile<Lines, AlongDepth>;
    static constexpr int kAcross = (AlongDepth ? Engine::kDepth : Lines) / Width;
    static constexpr int kPieces = Lines * Engine::kDepth / Width;
    static constexpr int kOwn = (kPieces + Engine::kThreads - 1) / Engine::kThreads;

    Index first_line;
    Index lines;
    Lanes<Width, T> held[kOwn];

    // Calls visit(number, line, term) for each of this thread's pieces.
    template <class Visit> INLINE void each_piece(Visit visit) {
#pragma unroll
        for (int own = 0; own < kOwn; ++own) {
            const int piece = own * Engine::kThreads + threadIdx.x;
            const int near = piece % kAcross * Width;
            const int far = piece / kAcross;
            if (kPieces % Engine::kThreads == 0 || piece < kPieces)
                visit(own, AlongDepth ? far : near, AlongDepth ? near : far);
        }
    }

    // Terms past the depth are zero. Lines past the last repeat earlier ones, and their sums are dropped.
    template <class Place> __device__ __forceinline__ void fetch(Place place, Index first_term, Index depth) {
        each_piece([&](int own, int line, int term) {
            const Index inside = least(first_line + line, lines - (AlongDepth ? 1 : Width));
            held[own] = converted<T>(filled<Width>(0));
            if (first_term + term >= depth) return;
            if constexpr (std::is_pointer_v<decltype(place(inside, term))>)
                held[own] = lanes_at<Width>(place(inside, first_term + term));
            else
                held[own][0] = place(inside, first_term + term);
        });
    }

    __device__ __forceinline__ void put(Tile& tile) const {
        each_piece([&](int own, int line, int term) { tile.put(line, term, held[own]); });
    }
};

// Adds a tile of the product to the engine's sums. left_at(row, term) and right_at(column, term) give
// addresses, or the values of an operand that is computed. With two Buffers, the next tiles are fetched while
// these are multiplied, and one barrier is enough.
template <int Buffers, class Engine, class Left, class LeftPlace, class Right, class RightPlace>
INLINE void multiply(Engine& engine, Left& left, LeftPlace left_at, Right& right, RightPlace right_at,
                           Index depth) {
    __shared__ typename Left::Tile left_tiles[Buffers];
    __shared__ typename Right::Tile right_tiles[Buffers];
    const auto fetch = [&](Index first_term) {
        left.fetch(left_at, first_term, depth);
        right.fetch(right_at, first_term, depth);
    };
    if (Buffers == 2) fetch(0);
    int turn = 0;
    for (Index first_term = 0; first_term < depth; first_term += Engine::kDepth) {
        if (Buffers == 1) fetch(first_term);
        left.put(left_tiles[turn]);
        right.put(right_tiles[turn]);
        __syncthreads();
        if (Buffers == 2) fetch(first_term + Engine::kDepth);
        engine.accumulate(left_tiles[turn], right_tiles[turn]);
        if (Buffers == 1) __syncthreads();
        turn = (turn + 1) % Buffers;
    }
}

// Hands the engine's sums to epilogue(row, column, sums), Width columns at a time.
template <int Width, class Engine, class Left, class Right, class Epilogue>
INLINE void finish(Engine& engine, const Left& left, const Right& right, Epilogue epilogue) {
    engine.each_four([&](int row_in_tile, int column_in_tile, const Lanes<4>& four) {
        const Index row = left.first_line + row_in_tile;
#pragma unroll
        for (int first = 0; first < 4; first += Width) {
            const Index column = right.first_line + column_in_tile + first;
            if (row >= left.lines || column >= right.lines) continue;
            if constexpr (Width == 1) {
                epilogue(row, column, four[first]);
            } else if constexpr (Width == 2) {
                epilogue(row, column, Lanes<2>{{four[first], four[first + 1]}});
            } else {
                epilogue(row, column, four);
            }
        }
    });
}
