#include "task.h"

extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    const auto* x = static_cast<const float*>(in[0]);
    const auto* y = static_cast<const float*>(in[1]);
    auto* sum = static_cast<float*>(out[0]);
#pragma omp parallel for simd
    for (int64_t i = 0; i < task::in_x::count; ++i) sum[i] = x[i] + y[i];
}
