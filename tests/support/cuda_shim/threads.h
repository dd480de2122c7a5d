#pragma once

// CUDA's blocks, threads, barriers and shuffles on one processor thread, for testing a kernel's logic.
// Each thread is a fiber that runs until it must wait, and each warp runs as far ahead as it may, so a
// missing barrier gives a wrong answer every time. Odd blocks run backwards, which shows the opposite
// hazards.

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static struct {
    unsigned x;
} blockIdx, threadIdx;

namespace shim {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostThreads = 1024;
constexpr size_t kStackBytes = 128 << 10;

static void require(bool holds, const char* fault) {
    if (holds) return;
    fprintf(stderr, "block %u, thread %u: %s\n", blockIdx.x, threadIdx.x, fault);
    abort();
}

enum State { kAtWarpBarrier, kAtBlockBarrier, kDone };
using Registers = void* [5];

static struct Thread {
    Registers registers;
    void* stack;
    State state;
    unsigned shuffles;
    float offered[2];  // by turns, since a neighbour may not have read the last one yet
} threads[kMostThreads];

static Registers scheduler;
static void (*run_kernel)(const void*);
static const void* kernel_call;

// swapcontext would make a system call each time, so it only starts the fibers.
[[gnu::noipa]] static void jump(void** to) { __builtin_longjmp(to, 1); }
[[gnu::noipa]] static void transfer(void** from, void** to) {
    if (__builtin_setjmp(from) == 0) jump(to);
}

static void wait(State state) {
    threads[threadIdx.x].state = state;
    transfer(threads[threadIdx.x].registers, scheduler);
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

// Runs a warp to the block's next barrier or to its end.
static void run_warp(unsigned first, unsigned count) {
    for (;;) {
        unsigned waiting = 0;
        for (unsigned i = 0; i < count; ++i) {
            threadIdx.x = first + (blockIdx.x % 2 == 0 ? i : count - 1 - i);
            Thread& thread = threads[threadIdx.x];
            thread.stack == nullptr ? start(thread) : transfer(scheduler, thread.registers);
            waiting += thread.state == kAtWarpBarrier;
        }
        if (waiting == 0) return;
        require(waiting == kWarp, "only part of a warp reached a shuffle or __syncwarp");
    }
}

static void run_block(unsigned size) {
    const unsigned warps = (size + kWarp - 1) / kWarp;
    for (unsigned i = 0; i < size; ++i) threads[i].shuffles = 0;
    for (;;) {
        for (unsigned i = 0; i < warps; ++i) {
            const unsigned first = (blockIdx.x % 2 == 0 ? i : warps - 1 - i) * kWarp;
            run_warp(first, size - first < kWarp ? size - first : kWarp);
        }
        unsigned done = 0;
        for (unsigned i = 0; i < size; ++i) done += threads[i].state == kDone;
        if (done == size) return;
        require(done == 0, "only part of a block reached __syncthreads");
    }
}

static float shuffle(unsigned mask, float value, unsigned source) {
    require(mask == 0xFFFFFFFF, "the shim shuffles only whole warps");
    const unsigned turn = threads[threadIdx.x].shuffles++ % 2;
    threads[threadIdx.x].offered[turn] = value;
    wait(kAtWarpBarrier);
    return threads[source].offered[turn];
}

// `kernel<<<blocks, threads, 0, stream>>>(arguments)` is rewritten as `kernel * Launch(...)(arguments)`.
struct Launch {
    long blocks, size;

    Launch(long blocks, long size, long shared_bytes, void*) : blocks(blocks), size(size) {
        require(blocks > 0 && blocks < 1L << 31 && size > 0 && size <= kMostThreads, "an invalid launch");
        require(shared_bytes == 0, "the shim has no dynamic shared memory");
    }

    template <class... Arguments>
    auto operator()(Arguments... arguments) const {
        return [=, *this](auto kernel) {
            const auto call = [&] { kernel(arguments...); };
            kernel_call = &call;
            run_kernel = [](const void* bound) { (*static_cast<decltype(&call)>(bound))(); };
            for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) run_block(size);
        };
    }
};

}  // namespace shim

template <class... Parameters, class Bound>
static void operator*(void (*kernel)(Parameters...), const Bound& launch) {
    launch(kernel);
}

static void __syncthreads() { shim::wait(shim::kAtBlockBarrier); }
static void __syncwarp() { shim::wait(shim::kAtWarpBarrier); }

static float __shfl_xor_sync(unsigned mask, float value, unsigned bits) {
    return shim::shuffle(mask, value, threadIdx.x ^ bits);
}
static float __shfl_sync(unsigned mask, float value, unsigned lane, unsigned width) {
    return shim::shuffle(mask, value, threadIdx.x / width * width + lane % width);
}
static float __shfl_up_sync(unsigned mask, float value, unsigned distance, unsigned width) {
    return shim::shuffle(mask, value, threadIdx.x - (threadIdx.x % width < distance ? 0 : distance));
}
