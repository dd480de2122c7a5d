#pragma once

// Cluster neighbouring blocks run at the same time, and can read each other's shared memory. A kernel that
// starts Early may begin before the one in front of it has ended, and must call `follow_neighbour`.
template <int Cluster, bool Early, class... Parameters, class... Arguments>
static void launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, int shared_bytes,
                   void* stream, const Arguments&... arguments) {
    if (shared_bytes > 48 << 10)
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    cudaLaunchAttribute wishes[2] = {};
    unsigned count = 0;
    if (Cluster > 1) {
        wishes[count].id = cudaLaunchAttributeClusterDimension;
        wishes[count++].val.clusterDim = {Cluster, 1, 1};
    }
    if (Early) {
        wishes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        wishes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    const cudaLaunchConfig_t how{blocks * Cluster,     threads, size_t(shared_bytes),
                                 cudaStream_t(stream), wishes,  count};
    cudaLaunchKernelEx(&how, kernel, arguments...);
}

// Waits for all that the kernel in front has written, and lets the one behind take its places.
INLINE void follow_neighbour() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}
