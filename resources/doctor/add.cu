#include "task.h"

__global__ void add(const float* x, const float* y, float* sum) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    sum[i] = x[i] + y[i];
}

extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    add<<<task::in_x::count / 256, 256, 0, (cudaStream_t)stream>>>((const float*)in[0], (const float*)in[1], (float*)out[0]);
}
