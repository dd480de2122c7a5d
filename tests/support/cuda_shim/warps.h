#pragma once

// In place of cuda/machine/warps.h. It follows language.h. What a device does behind a thread's back is done
// here as late as it may be, so that a missing wait gives a wrong answer.

namespace shim {

static char* own_shared_memory() { return shared_memory[blockIdx.x - first_block]; }

// A thread's unfinished work, in batches.
template <class Work, unsigned Most>
struct Backlog {
    Work work[Most];
    unsigned batch_of[Most];
    unsigned added, done, batches;

    void add(const Work& more) {
        require(added - done < Most, "more is in flight than the shim has room for");
        batch_of[added % Most] = batches;
        work[added++ % Most] = more;
    }
    void finish_all_but(unsigned later) {
        for (; done < added && batch_of[done % Most] + later < batches; ++done) work[done % Most]();
    }
};

struct Copy {
    void* to;
    const void* from;
    int bytes;

    void operator()() const {
        from != nullptr ? __builtin_memcpy(to, from, bytes) : __builtin_memset(to, 0, bytes);
    }
};
static Backlog<Copy, 512>& own_copies() {
    static Backlog<Copy, 512> all[kMostThreads];
    return all[self - threads];
}

// One of the elements in a word, as a tensor core sees it.
template <class T>
static float element_in(unsigned word, unsigned place) {
    if constexpr (sizeof(T) == 4)
        return __uint_as_float(word & 0xFFFFE000);
    else
        return __builtin_bit_cast(T, static_cast<unsigned short>(word >> 16 * place));
}

// The thread's row in this half, from a left operand that the warp has offered.
template <class T>
static void gather_row(float* row, const Offers& offers, unsigned half) {
    constexpr unsigned kEach = 4 / sizeof(T);
    for (unsigned term = 0; term < 8 * kEach; ++term) {
        const auto& offer = offers[threadIdx.x % kWarp / 4 * 4 + term / kEach % 4];
        row[term] = element_in<T>(offer.words[half + term / kEach / 4 * 2], term % kEach);
    }
}

}  // namespace shim

template <class Layout>
static Layout& block_memory() {
    shim::require(sizeof(Layout) <= shim::shared_bytes, "more shared memory than the launch has");
    return *reinterpret_cast<Layout*>(shim::own_shared_memory());
}
static unsigned shared_address(const void* place) {
    return static_cast<const char*>(place) - shim::own_shared_memory();
}

static const float* of_block(int rank, const float* place) {
    const auto* other = shim::threads + rank * blockDim.x;
    bool is_alive = false;
    for (unsigned i = 0; i < blockDim.x && !is_alive; ++i) is_alive = other[i].state != shim::kDone;
    shim::require(is_alive, "a read from a block that has ended");
    return reinterpret_cast<const float*>(shim::shared_memory[rank] + shared_address(place));
}

template <int Bytes>
static void copy_async(void* to, const void* from, bool is_wanted) {
    __builtin_memset(shim::aligned(to, Bytes), 0xFF, Bytes);
    shim::own_copies().add({to, is_wanted ? shim::aligned(from, Bytes) : nullptr, Bytes});
}
static void end_batch() { ++shim::own_copies().batches; }
template <int Later>
static void await_batches() {
    shim::own_copies().finish_all_but(Later);
}

template <bool Turned>
static void load_matrices(unsigned (&to)[4], const void* line) {
    const auto offers = shim::exchange({reinterpret_cast<uint64_t>(shim::aligned(line, 16))});
    const unsigned far = threadIdx.x % 32 / 4, near = threadIdx.x % 4 * 2;
    for (unsigned matrix = 0; matrix < 4; ++matrix) {
        const auto at = [&](unsigned row, unsigned place) -> unsigned {
            unsigned short bits;
            __builtin_memcpy(&bits,
                             reinterpret_cast<const char*>(offers[matrix * 8 + row].number) + 2 * place, 2);
            return bits;
        };
        to[matrix] =
            Turned ? at(near, far) | at(near + 1, far) << 16 : at(far, near) | at(far, near + 1) << 16;
    }
}

template <class T>
static void warp_multiply(float* sums, const unsigned* a, const unsigned* b) {
    constexpr unsigned kEach = 4 / sizeof(T);
    const auto offers = shim::exchange({0, {a[0], a[1], a[2], a[3], b[0], b[1]}});
    float rows[2][8 * kEach];
    for (unsigned half = 0; half < 2; ++half) shim::gather_row<T>(rows[half], offers, half);
    for (unsigned side = 0; side < 2; ++side) {
        for (unsigned term = 0; term < 8 * kEach; ++term) {
            const auto& offer = offers[(threadIdx.x % 4 * 2 + side) * 4 + term / kEach % 4];
            const float right = shim::element_in<T>(offer.words[4 + term / kEach / 4], term % kEach);
            sums[side] += rows[0][term] * right;
            sums[side + 2] += rows[1][term] * right;
        }
    }
}

template <class T>
static unsigned rounded_pair(float first, float second) {
    return __builtin_bit_cast(unsigned short, T(first)) |
           unsigned{__builtin_bit_cast(unsigned short, T(second))} << 16;
}

struct QuicklyMaximising {
    static constexpr float kIdentity = -__builtin_inff();
    static float combine(float a, float b) { return b != b || a < b ? b : a; }
};
