// Compiled in front of a CUDA kernel, whose run-time library is its own and keeps its own errors.
extern "C" const char* evokernel_launch_error() {
    const cudaError_t status = cudaGetLastError();
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
