#pragma once

#include "cuda/machine/warps.h"

// Some of an operand in shared memory, lying as it does in its tensor. Its lines are the product's rows or
// columns. The padding spreads what a warp reads at once over the banks.
template <class T, int Lines, int Depth, bool AlongDepth, int Padding = AlongDepth ? 16 / sizeof(T) : 8>
struct alignas(16) Tile {
    using Element = T;
    static constexpr int kLines = Lines, kDepth = Depth;
    static constexpr bool kAlongDepth = AlongDepth;

    T values[AlongDepth ? Lines : Depth][(AlongDepth ? Depth : Lines) + Padding];

    __device__ T* at(int line, int term) { return AlongDepth ? &values[line][term] : &values[term][line]; }
};

// Where an element lies. One that is not inside its tensor counts as zero.
template <class T> struct Source {
    const T* place;
    bool is_inside;
};
template <class T> INLINE Source<T> source(const T* place, bool is_inside = true) {
    return {place, is_inside};
}
template <class T> T element_of(Source<T>);
float element_of(float);

// A thread's share of a tile, on its way from global to shared memory. Neighbouring threads load along the
// depth or along the lines, Width elements each. place(line, term) gives a Source, or a computed value.
template <class Tile, int Threads, bool AlongDepth, int Width, class Place> struct Operand {
    using Found = std::invoke_result_t<Place, Index, Index>;
    using T = decltype(element_of(Found{}));
    static constexpr bool kIsComputed = std::is_same_v<Found, float>;
    static constexpr bool kLiesAlike = AlongDepth == Tile::kAlongDepth || Width == 1;
    static constexpr bool kIsCopied =
        !kIsComputed && kLiesAlike && std::is_same_v<T, typename Tile::Element> && Width * sizeof(T) >= 4;
    static constexpr int kNear = (AlongDepth ? Tile::kDepth : Tile::kLines) / Width;
    static constexpr int kFar = AlongDepth ? Tile::kLines : Tile::kDepth;

    // A thread's pieces share their lines and their terms, and so most of the arithmetic for their addresses.
    static constexpr int kAcross = (kNear & -kNear) < 32 ? kNear & -kNear : 32;
    static constexpr int kDown = Threads / kAcross;
    static constexpr int kOwn = kNear / kAcross * ((kFar + kDown - 1) / kDown);

    Place place;
    Index lines, depth;
    Lanes<Width, T> held[kIsCopied ? 1 : kOwn];

    template <class Visit> INLINE void each_piece(Visit visit) {
#pragma unroll
        for (int own = 0; own < kOwn; ++own) {
            const int near = (threadIdx.x % kAcross + own % (kNear / kAcross) * kAcross) * Width;
            const int far = threadIdx.x % Threads / kAcross + own / (kNear / kAcross) * kDown;
            if (kFar % kDown == 0 || far < kFar) visit(own, AlongDepth ? far : near, AlongDepth ? near : far);
        }
    }

    // Past the operand's edges there are zeros.
    __device__ __forceinline__ void fetch(Tile& tile, Index first_line, Index first_term) {
        each_piece([&](int own, int line, int term) {
            const bool is_inside = (lines % Tile::kLines == 0 || first_line + line < lines) &&
                                   (depth % Tile::kDepth == 0 || first_term + term < depth);
            if constexpr (kIsComputed) {
                held[own][0] = is_inside ? place(first_line + line, first_term + term) : 0.0f;
            } else {
                const auto from = place(first_line + line, first_term + term);
                if constexpr (kIsCopied) {
                    copy_async<Width * sizeof(T)>(tile.at(line, term), from.place,
                                                  is_inside && from.is_inside);
                } else {
                    held[own] = converted<T>(filled<Width>(0));
                    if (is_inside && from.is_inside) held[own] = lanes_at<Width>(from.place);
                }
            }
        });
    }

    // What cannot be copied as it is has waited in registers, while the last tile was multiplied.
    __device__ __forceinline__ void put(Tile& tile) const {
        if constexpr (!kIsCopied) {
            each_piece([&](int own, int line, int term) {
                if constexpr (kLiesAlike) {
                    store(tile.at(line, term), held[own]);
                } else {
#pragma unroll
                    for (int lane = 0; lane < Width; ++lane)
                        store(tile.at(line, term + lane), static_cast<float>(held[own][lane]));
                }
            });
        }
    }
};

template <class Tile, int Threads, bool AlongDepth, int Width, class Place>
INLINE Operand<Tile, Threads, AlongDepth, Width, Place> operand(Index lines, Index depth, Place place) {
    return {place, lines, depth};
}
