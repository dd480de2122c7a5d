// Checks indices on the GPU, as PyTorch's own kernels do there, so that the host does not have to wait.

#undef NDEBUG
#include <assert.h>
#include <stdint.h>

namespace {

template <class T>
__global__ void check_indices(const void* indices, int64_t count, int64_t low, int64_t high,
                              int64_t ignored) {
    const int64_t at = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at >= count) return;
    const int64_t index = static_cast<const T*>(indices)[at];
    assert(((index >= low && index <= high) || index == ignored) && "index out of range");
}

}  // namespace

// `element_bytes` is negative for a signed type.
extern "C" void guard(const void* indices, int64_t count, int64_t element_bytes, int64_t low, int64_t high,
                      int64_t ignored, void* stream) {
    const auto kernel = element_bytes == -8   ? check_indices<int64_t>
                        : element_bytes == -4 ? check_indices<int32_t>
                        : element_bytes == -2 ? check_indices<int16_t>
                        : element_bytes == -1 ? check_indices<int8_t>
                                              : check_indices<uint8_t>;
    if (count > 0)
        kernel<<<(count + 255) / 256, 256, 0, cudaStream_t(stream)>>>(indices, count, low, high, ignored);
}
