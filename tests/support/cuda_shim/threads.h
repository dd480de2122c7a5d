#pragma once

// CUDA's clusters, blocks, threads, barriers and shuffles on one processor thread, for testing a kernel's
// logic. Each thread is a fiber that runs until it must wait, and each warp runs as far ahead as it may, so a
// missing barrier gives a wrong answer every time. Odd clusters run backwards, which shows the opposite
// hazards.

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static struct {
    unsigned x;
} blockIdx, threadIdx, blockDim, gridDim;

namespace shim {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostThreads = 2048;  // of a cluster
constexpr unsigned kMostInBlock = 1024;
constexpr unsigned kLargestCluster = 8;
constexpr size_t kStackBytes = 128 << 10;
constexpr size_t kMostSharedBytes = 227 << 10;

static void require(bool holds, const char* fault) {
    if (holds) return;
    fprintf(stderr, "block %u, thread %u: %s\n", blockIdx.x, threadIdx.x, fault);
    abort();
}

enum State { kReady, kSpinning, kAtWarpBarrier, kAtBlockBarrier, kAtClusterBarrier, kDone };
using Registers = void* [5];

struct Offer {
    uint64_t number;
    unsigned words[6];
};

static struct Thread {
    Registers registers;
    void* stack;
    State state;
    unsigned exchanges;
    Offer offers[2];  // by turns, since a neighbour may not have read the last one yet
} threads[kMostThreads];

static Thread* self;
static unsigned first_block, cluster_size;
static size_t shared_bytes;
alignas(1024) static char shared_memory[kLargestCluster][kMostSharedBytes];
static bool has_progressed;

static Registers scheduler;
static void (*run_kernel)(const void*);
static const void* kernel_call;

// swapcontext would make a system call each time, so it only starts the fibers.
[[gnu::noipa]] static void jump(void** to) { __builtin_longjmp(to, 1); }
[[gnu::noipa]] static void transfer(void** from, void** to) {
    if (__builtin_setjmp(from) == 0) jump(to);
}

static void wait(State state) {
    has_progressed |= state != kSpinning;
    self->state = state;
    transfer(self->registers, scheduler);
}

static void serve() {
    for (;; wait(kDone)) run_kernel(kernel_call);
}

[[gnu::noipa]] static void start(Thread& thread) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = thread.stack = malloc(kStackBytes);
    context.uc_stack.ss_size = kStackBytes;
    makecontext(&context, serve, 0);
    if (__builtin_setjmp(scheduler) == 0) setcontext(&context);
}

// Lets the `count` threads from `first` go on, if all are at that barrier.
static bool release(unsigned first, unsigned count, State barrier, const char* fault) {
    unsigned waiting = 0, stuck = 0;
    for (unsigned i = first; i < first + count; ++i) {
        waiting += threads[i].state == barrier;
        stuck += threads[i].state > barrier;
    }
    require(waiting == 0 || stuck == 0, fault);
    for (unsigned i = first; waiting == count && i < first + count; ++i) threads[i].state = kReady;
    return waiting == count;
}

static void run_warp(unsigned first, bool backwards) {
    do {
        for (unsigned i = 0; i < kWarp; ++i) {
            const unsigned number = first + (backwards ? kWarp - 1 - i : i);
            self = threads + number;
            blockIdx.x = first_block + number / blockDim.x;
            threadIdx.x = number % blockDim.x;
            if (self->state <= kSpinning)
                self->stack == nullptr ? start(*self) : transfer(scheduler, self->registers);
        }
    } while (release(first, kWarp, kAtWarpBarrier, "only part of a warp reached a shuffle or __syncwarp"));
}

static void run_cluster() {
    const unsigned size = cluster_size * blockDim.x;
    const bool backwards = first_block / cluster_size % 2 == 1;
    for (unsigned i = 0; i < size; ++i) threads[i].state = kReady, threads[i].exchanges = 0;
    for (unsigned rank = 0; rank < cluster_size; ++rank)
        __builtin_memset(shared_memory[rank], 0xFF, shared_bytes);
    do {
        has_progressed = false;
        for (unsigned rank = 0; rank < cluster_size; ++rank) {
            const unsigned first = (backwards ? cluster_size - 1 - rank : rank) * blockDim.x;
            do {
                for (unsigned i = 0; i < blockDim.x; i += kWarp)
                    run_warp(first + (backwards ? blockDim.x - kWarp - i : i), backwards);
            } while (
                release(first, blockDim.x, kAtBlockBarrier, "only part of a block reached __syncthreads"));
        }
        release(0, size, kAtClusterBarrier, "only part of a cluster reached its barrier");
        require(has_progressed, "its threads wait for each other for ever");
    } while (!release(0, size, kDone, ""));
}

// What each lane of the warp has offered in the same exchange.
struct Offers {
    const Thread* warp;
    unsigned turn;

    const Offer& operator[](unsigned lane) const { return warp[lane].offers[turn]; }
};

static Offers exchange(const Offer& offer) {
    const unsigned turn = self->exchanges++ % 2;
    self->offers[turn] = offer;
    wait(kAtWarpBarrier);
    return {self - threadIdx.x % kWarp, turn};
}

template <class T>
static T shuffle(unsigned mask, T value, unsigned source) {
    require(mask == 0xFFFFFFFF, "the shim shuffles only whole warps");
    Offer offer{};
    __builtin_memcpy(&offer.number, &value, sizeof value);
    __builtin_memcpy(&value, &exchange(offer)[source % kWarp].number, sizeof value);
    return value;
}

// `kernel<<<blocks, threads, 0, stream>>>(arguments)` is rewritten as `kernel * Launch(...)(arguments)`.
struct Launch {
    long blocks, size;
    size_t bytes;
    unsigned cluster;

    Launch(long blocks, long size, size_t bytes, void*, unsigned cluster = 1)
        : blocks(blocks), size(size), bytes(bytes), cluster(cluster) {
        require(blocks > 0 && blocks < 1L << 31 && size > 0 && size <= kMostInBlock && size % kWarp == 0 &&
                    bytes <= kMostSharedBytes && cluster <= kLargestCluster,
                "an invalid launch");
    }

    template <class... Arguments>
    auto operator()(Arguments... arguments) const {
        return [=, *this](auto kernel) {
            const auto call = [&] { kernel(arguments...); };
            kernel_call = &call;
            run_kernel = [](const void* bound) { (*static_cast<decltype(&call)>(bound))(); };
            gridDim.x = blocks, blockDim.x = size, cluster_size = cluster, shared_bytes = bytes;
            for (first_block = 0; first_block < blocks; first_block += cluster) run_cluster();
        };
    }
};

}  // namespace shim

template <class... Parameters, class Bound>
static void operator*(void (*kernel)(Parameters...), const Bound& launch) {
    launch(kernel);
}

template <int Cluster, bool Early, class Kernel, class... Arguments>
static void launch(Kernel kernel, unsigned blocks, unsigned threads, int shared_bytes, void* stream,
                   const Arguments&... arguments) {
    shim::Launch(blocks * Cluster, threads, shared_bytes, stream, Cluster)(arguments...)(kernel);
}
static void follow_neighbour() {}

static void __syncthreads() { shim::wait(shim::kAtBlockBarrier); }
static void __syncwarp() { shim::wait(shim::kAtWarpBarrier); }
static void sync_cluster() { shim::wait(shim::kAtClusterBarrier); }

template <class T>
static T __shfl_xor_sync(unsigned mask, T value, unsigned bits) {
    return shim::shuffle(mask, value, threadIdx.x ^ bits);
}
template <class T>
static T __shfl_sync(unsigned mask, T value, unsigned lane, unsigned width) {
    return shim::shuffle(mask, value, threadIdx.x / width * width + lane % width);
}
template <class T>
static T __shfl_up_sync(unsigned mask, T value, unsigned distance, unsigned width) {
    return shim::shuffle(mask, value, threadIdx.x - (threadIdx.x % width < distance ? 0 : distance));
}
