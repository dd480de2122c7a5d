#pragma once

#include "cuda/machine/warpgroups.h"

// One of the matrices in a tensor that has up to three more axes.
struct Matrix {
    const TensorMap& map;
    int plane[3];
};
struct OuterAxis {
    int64_t extent = 1, stride = 8;
};

// Some of an operand in shared memory, in strips of 64 contiguous elements. Bulk copies write it and
// warpgroups read it, with the same swizzle.
template <class T, int Lines, int Depth, bool AlongDepth> struct alignas(1024) BulkTile {
    static constexpr bool kIsTurned = !AlongDepth;
    static constexpr int kStrips = (AlongDepth ? Depth : Lines) / 64, kFar = AlongDepth ? Lines : Depth;

    T values[kStrips][kFar][64];

    // `pitch` is the stride along whichever of the lines and the depth is not contiguous.
    static TensorMap map(const T* start, int64_t lines, int64_t depth, int64_t pitch, OuterAxis a = {},
                         OuterAxis b = {}, OuterAxis c = {}) {
        using Count = uint64_t;
        return map_of(start,
                      {Count(AlongDepth ? depth : lines), Count(AlongDepth ? lines : depth), Count(a.extent),
                       Count(b.extent), Count(c.extent)},
                      {Count(2 * pitch), Count(2 * a.stride), Count(2 * b.stride), Count(2 * c.stride)},
                      kFar);
    }

    __device__ __forceinline__ void fetch(const Matrix& from, int line, int term, Barrier& arrived) {
#pragma unroll
        for (int strip = 0; strip < kStrips; ++strip)
            copy_box(values[strip], from.map,
                     {(AlongDepth ? term : line) + strip * 64, AlongDepth ? line : term, from.plane[0],
                      from.plane[1], from.plane[2]},
                     arrived);
    }

    // As a product takes it: the start, the distance to the next strip and to the next 8 lines of this one,
    // all in units of 16 bytes, and the kind of swizzle.
    __device__ __forceinline__ uint64_t at(int line, int term) const {
        const int near = AlongDepth ? term : line, far = AlongDepth ? line : term;
        const unsigned start = shared_address(values) / 16 + (near / 64 * kFar + far) * 8 + near % 64 / 8;
        return uint64_t(64 | 1 << 30) << 32 | (start + (kFar * 8 << 16));
    }
};

// Slots that one thread fills in turn, and that several warps read.
template <class Slot, int Count> struct Ring {
    Slot slots[Count];
    Barrier full[Count], empty[Count];

    __device__ void set_up(int warps) {
        for (int slot = 0; slot < Count; ++slot) {
            full[slot].set_up(1);
            empty[slot].set_up(warps);
        }
    }

    // fetch(slot, barrier) starts the copies.
    template <class Fetch> __device__ __forceinline__ void fill(unsigned turn, Fetch fetch) {
        if (turn >= Count) empty[turn % Count].await((turn / Count - 1) % 2);
        full[turn % Count].announce(sizeof(Slot));
        fetch(slots[turn % Count], full[turn % Count]);
    }

    __device__ __forceinline__ const Slot& take(unsigned turn) {
        full[turn % Count].await(turn / Count % 2);
        return slots[turn % Count];
    }

    __device__ __forceinline__ void give_back(unsigned turn) {
        if (threadIdx.x % 32 == 0) empty[turn % Count].arrive();
    }
};

// Each of the first Groups warpgroups works on 64 rows. One thread of the last only fetches, so that group
// hands its registers to the others.
template <int Groups, class SetUp, class Fetch, class Work>
INLINE void share_roles(SetUp set_up, Fetch fetch, Work work) {
    if (threadIdx.x == Groups * 128) {
        set_up();
        publish_barriers();
    }
    __syncthreads();
    const int group = __shfl_sync(0xFFFFFFFF, int(threadIdx.x / 128), 0, 32);  // shows that it is the warp's
    if (group == Groups) {
        if constexpr (Groups > 1) give_up_registers<Groups == 2 ? 40 : 32>();
        if (threadIdx.x == Groups * 128) fetch();
    } else {
        if constexpr (Groups > 1) take_registers<Groups == 2 ? 232 : 160>();
        work(group * 64);
    }
}
