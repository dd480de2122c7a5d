// Stands in for CUDA's run time and for ACL, from their documentation. Device memory is the heap, a call
// takes 40 us if the cache was flushed before it, and Ascend C kernels run on our emulator.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scale_shift.h"
#include "core/runner/device.h"

using namespace evokernel::runner;

struct aclTensor {
    float* data;
    std::vector<int64_t> shape;
};

struct aclOpExecutor {
    const aclTensor *x, *offset, *y;
    double scale;
};

namespace {

constexpr size_t kCacheBytes = 192 << 20;
std::vector<Region> allocations;
bool is_flushed = false;
int last_error = 0;
uint64_t kernel_limit_us = 1091'000'000;

int allocate(void** memory, size_t bytes) {
    *memory = std::aligned_alloc(512, (bytes + 511) / 512 * 512);
    allocations.push_back({"a buffer", static_cast<char*>(*memory), bytes, true});
    return 0;
}

bool is_on_device(const void* memory, size_t bytes) {
    const auto* start = static_cast<const char*>(memory);
    return std::ranges::any_of(allocations, [&](const Region& region) {
        return start >= region.begin && start + bytes <= region.begin + region.bytes;
    });
}

int copy(void* to, const void* from, size_t bytes, int kind) {
    if (is_on_device(to, bytes) != (kind != 2) || is_on_device(from, bytes) != (kind != 1)) return 1;
    std::memcpy(to, from, bytes);
    return 0;
}

int fill(void* memory, int value, size_t bytes) {
    if (!is_on_device(memory, bytes)) return 1;
    if (bytes >= kCacheBytes)
        is_flushed = true;
    else
        std::memset(memory, value, bytes);
    return 0;
}

int elapsed(float* milliseconds) {
    *milliseconds = is_flushed ? 0.04F : 0.001F;
    is_flushed = false;
    return 0;
}

std::string variable(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

const Device* emulator() {
    static const auto* device = static_cast<const Device*>(dlsym(dlopen(EMULATOR, RTLD_NOW), kDeviceSymbol));
    return device;
}

}  // namespace

extern "C" {

int cudaSetDevice(int) { return variable("CUDA_VISIBLE_DEVICES").starts_with("GPU-") ? 0 : 100; }
int cudaEventCreate(void**) { return 0; }
int cudaEventRecord(void*, void*) { return 0; }
int cudaEventElapsedTime(float* milliseconds, void*, void*) { return elapsed(milliseconds); }
int cudaMalloc(void** memory, size_t bytes) { return allocate(memory, bytes); }
int cudaFree(void*) { return 0; }
int cudaMemcpy(void* to, const void* from, size_t bytes, int kind) { return copy(to, from, bytes, kind); }
int cudaMemset(void* memory, int value, size_t bytes) { return fill(memory, value, bytes); }
int cudaMemsetAsync(void* memory, int value, size_t bytes, void*) { return fill(memory, value, bytes); }
int cudaDeviceSynchronize() { return 0; }
int cudaGetLastError() { return last_error; }
const char* cudaGetErrorString(int error) {
    return error == 9 ? "invalid configuration argument" : "a failure";
}

/// A block of 13 threads meets memory that has failed.
int cudaLaunchKernel(unsigned threads) { return last_error = threads > 1024 ? 9 : threads == 13 ? 214 : 0; }

int cudaDeviceGetAttribute(int* value, int attribute, int) {
    const int values[][2]{{16, 20}, {36, 1000000}, {37, 256},     {38, 4 << 20},
                          {75, 8},  {76, 9},       {97, 99 << 10}};
    for (const auto& [known, its] : values) *value = known == attribute ? its : *value;
    return 0;
}

int aclInit(const char*) {
    emulator()->open([](const char*) {}, "20 40 1800 64 192 1.75 7.78 910B3");
    return 0;
}
/// The driver refuses a second sandbox while one has the card.
int aclrtSetDevice(int device) {
    if (flock(open((variable("ASCEND_HOME_PATH") + "/set_env.sh").c_str(), O_RDONLY), LOCK_EX | LOCK_NB) != 0)
        return 507033;
    return device == 0 && variable("ASCEND_RT_VISIBLE_DEVICES").size() == 1 ? 0 : 107001;
}
int aclrtSetOpExecuteTimeOutV2(uint64_t microseconds, uint64_t* granted) {
    *granted = kernel_limit_us = microseconds;
    return 0;
}
int aclrtCreateStream(void** stream) { return allocate(stream, 1); }
int aclrtCreateEvent(void**) { return 0; }
int aclrtRecordEvent(void*, void* stream) { return stream == nullptr ? 1 : 0; }
/// Nothing is timed unless a kernel that hangs would free the card within minutes.
int aclrtEventElapsedTime(float* milliseconds, void*, void*) {
    return kernel_limit_us < 1'000'000 || kernel_limit_us > 900'000'000 ? 1 : elapsed(milliseconds);
}
int aclrtMalloc(void** memory, size_t bytes, int) { return allocate(memory, bytes); }
int aclrtFree(void*) { return 0; }
int aclrtMemcpy(void* to, size_t, const void* from, size_t bytes, int kind) {
    return copy(to, from, bytes, kind);
}
int aclrtMemset(void* memory, size_t, int value, size_t bytes) { return fill(memory, value, bytes); }
int aclrtMemsetAsync(void* memory, size_t, int value, size_t bytes, void*) {
    return fill(memory, value, bytes);
}
int aclrtSynchronizeDevice() { return 0; }
const char* aclGetRecentErrMsg() { return "EZ9999: Inner Error!\nThe vector core met an exception."; }

/// For a candidate to play a failure. Those below 507000 are of a launch, which a stream never hears of.
void stand_in_exception(int error) { last_error = error; }
int aclrtGetLastError(int level) { return level != 0 ? 107000 : last_error < 507000 ? last_error : 0; }

int aclrtSynchronizeStream(void*) {
    auto regions = allocations;
    std::erase_if(regions, [](const Region& region) { return region.bytes >= kCacheBytes; });
    if (last_error == 0) emulator()->synchronise(regions.data(), regions.size(), false);
    return last_error < 507000 ? 0 : last_error;
}

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType, const int64_t*, int64_t,
                           aclFormat, const int64_t*, uint64_t, void* data) {
    return new aclTensor{static_cast<float*>(data), {shape, shape + rank}};
}

int aclnnScaleShiftGetWorkspaceSize(const aclTensor* x, const aclTensor* offset, double scale,
                                    const aclTensor* y, uint64_t* bytes, aclOpExecutor** executor) {
    *bytes = 1 << 20;
    *executor = new aclOpExecutor{x, offset, y, scale};
    return variable("ASCEND_CUSTOM_OPP_PATH").ends_with("/opp/vendors/customize") ? 0 : 161001;
}

int aclnnScaleShift(void* workspace, uint64_t bytes, aclOpExecutor* call, void*) {
    const auto columns = call->x->shape[1];
    for (int64_t i = 0; i < call->x->shape[0] * columns; ++i)
        call->y->data[i] =
            call->x->data[i] * static_cast<float>(call->scale) + call->offset->data[i % columns];
    return is_on_device(workspace, bytes) ? 0 : 1;
}
}
