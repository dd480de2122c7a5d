#pragma once

// The grid's threads ask for a whole tensor to be brought into L2, and do not wait for it.
template <class T> INLINE void prefetch(const T* tensor, int count) {
    constexpr int kEach = 64 / sizeof(T);
    const int64_t first = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) * kEach;
    for (int64_t at = first; at < count; at += int64_t(gridDim.x) * blockDim.x * kEach)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(tensor + at));
}
