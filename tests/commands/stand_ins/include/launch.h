#pragma once

// Runs a CUDA kernel's threads one after another, which does for kernels that share nothing.
#define __global__
using cudaStream_t = void*;
extern "C" int cudaLaunchKernel(unsigned threads);

static struct {
    unsigned x;
} blockIdx, blockDim, threadIdx;

template <class Kernel>
static void launch(Kernel kernel, unsigned blocks, unsigned threads, unsigned = 0, void* = nullptr) {
    if (cudaLaunchKernel(blockDim.x = threads) != 0) return;
    for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
        for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) kernel();
    }
}
