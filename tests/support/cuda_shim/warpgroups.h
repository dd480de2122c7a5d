#pragma once

// In place of cuda/machine/warpgroups.h. It follows warps.h.

struct alignas(8) Barrier {
    unsigned char arrivals, awaited, phase;
    int bytes;

    void set_up(int count) {
        *this = {static_cast<unsigned char>(count), static_cast<unsigned char>(count), 0, 0};
    }
    void arrive() {
        shim::require(awaited-- > 0, "one arrival too many at a barrier");
        count_bytes(0);
    }
    void announce(int more) {
        bytes += more;
        arrive();
    }
    void count_bytes(int come) {
        shim::has_progressed = true;
        if ((bytes -= come) == 0 && awaited == 0) awaited = arrivals, phase ^= 1;
    }
    void await(unsigned parity) const {
        while (phase == parity) shim::wait(shim::kSpinning);
    }
};
static void publish_barriers() {}

struct TensorMap {
    const char* start;
    uint64_t extents[5], strides[5];
    unsigned box_lines;
};
static TensorMap map_of(const void* start, const uint64_t (&extents)[5], const uint64_t (&byte_strides)[4],
                        unsigned box_lines) {
    TensorMap map{static_cast<const char*>(shim::aligned(start, 16)), {}, {2}, box_lines};
    for (int axis = 0; axis < 5; ++axis) {
        map.extents[axis] = extents[axis];
        if (axis > 0) map.strides[axis] = byte_strides[axis - 1];
        shim::require(extents[axis] > 0 && (axis == 0 || map.strides[axis] % 16 == 0) && box_lines <= 256,
                      "an invalid tensor map");
    }
    return map;
}
static void prefetch_map(const TensorMap&) {}

namespace shim {

static char* swizzled(unsigned address) { return own_shared_memory() + (address ^ (address >> 7 & 7) << 4); }

template <class T>
static float described(uint64_t descriptor, bool is_turned, unsigned line, unsigned term) {
    const unsigned start = (descriptor & 0x3FFF) * 16, strip = (descriptor >> 16 & 0x3FFF) * 16;
    const unsigned eight = (descriptor >> 32 & 0x3FFF) * 16, near = is_turned ? line : term,
                   far = is_turned ? term : line;
    unsigned short bits;
    __builtin_memcpy(
        &bits, swizzled(start + near / 64 * strip + near % 64 * 2 + far / 8 * eight + far % 8 * 128), 2);
    return element_in<T>(bits, 0);
}

struct GroupProduct {
    float* sums;
    int count;
    float (*element)(uint64_t, bool, unsigned, unsigned);
    uint64_t left, right;  // the first is 0 if its rows are here already
    bool left_is_turned, right_is_turned;
    float rows[2][16];

    void operator()() {
        for (unsigned i = 0; left != 0 && i < 32; ++i)
            rows[i / 16][i % 16] =
                element(left, left_is_turned, threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4 + i / 16 * 8,
                        i % 16);
        for (int at = 0; at < count; at += at % 2 == 0 ? 1 : 3) {
            for (unsigned term = 0; term < 16; ++term) {
                const float factor =
                    element(right, right_is_turned, at / 4 * 8 + threadIdx.x % 4 * 2 + at % 2, term);
                sums[at] += rows[0][term] * factor;
                sums[at + 2] += rows[1][term] * factor;
            }
        }
    }
};
static Backlog<GroupProduct, 16>& own_products() {
    static Backlog<GroupProduct, 16> all[kMostInBlock];
    return all[threadIdx.x];
}

}  // namespace shim

static void copy_box(void* to, const TensorMap& map, const int (&at)[5], Barrier& arrived) {
    for (unsigned i = 0; i < map.box_lines * 64; ++i) {
        const char* from = map.start;
        bool is_inside = true;
        for (int axis = 0; axis < 5; ++axis) {
            const uint64_t index = at[axis] + (axis == 0 ? i % 64 : axis == 1 ? i / 64 : 0);
            is_inside &= index < map.extents[axis];
            from += index * map.strides[axis];
        }
        shim::Copy{shim::swizzled(shared_address(shim::aligned(to, 1024)) + 2 * i),
                   is_inside ? from : nullptr, 2}();
    }
    arrived.count_bytes(map.box_lines * 128);
}

template <int Count>
static void give_up_registers() {}
template <int Count>
static void take_registers() {}
template <class Registers>
static void pin(Registers&) {}

static void begin_products() {}
static void end_products() { ++shim::own_products().batches; }
template <int Later>
static void await_products() {
    shim::own_products().finish_all_but(Later);
    __syncwarp();
}

template <class T, bool LeftTurned, bool RightTurned, int Count>
static void group_multiply(float (&sums)[Count], uint64_t left, uint64_t right) {
    shim::own_products().add({sums, Count, shim::described<T>, left, right, LeftTurned, RightTurned, {}});
}
template <class T, bool RightTurned, int Count>
static void group_multiply_held(float (&sums)[Count], const unsigned* left, uint64_t right) {
    shim::GroupProduct product{sums, Count, shim::described<T>, 0, right, false, RightTurned, {}};
    const auto offers = shim::exchange({0, {left[0], left[1], left[2], left[3]}});
    for (unsigned half = 0; half < 2; ++half) shim::gather_row<T>(product.rows[half], offers, half);
    shim::own_products().add(product);
}
