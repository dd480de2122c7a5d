#pragma once

#include "cuda/lanes.h"

template <int Width> INLINE void add_atomically(float* totals, const Lanes<Width>& terms) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    if constexpr (Width == 4)
        atomicAdd(reinterpret_cast<float4*>(totals), float4{terms[0], terms[1], terms[2], terms[3]});
    else
#endif
        for (int lane = 0; lane < Width; ++lane) atomicAdd(totals + lane, terms[lane]);
}
