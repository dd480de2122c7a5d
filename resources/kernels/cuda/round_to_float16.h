#pragma once

#include <cuda_fp16.h>

template <> constexpr bool kIsFloat16<__half> = true;

INLINE float round_to_float16(float x) { return static_cast<float>(static_cast<__half>(x)); }
