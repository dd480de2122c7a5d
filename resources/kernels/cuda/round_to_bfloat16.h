#pragma once

#include <cuda_bf16.h>

INLINE float round_to_bfloat16(float x) { return static_cast<float>(static_cast<__nv_bfloat16>(x)); }
