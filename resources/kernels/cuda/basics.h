#pragma once

#include <cstddef>
#include <type_traits>

#define INLINE [[maybe_unused]] static __device__ __forceinline__
using Vec = float;  // each thread computes on single numbers

template <class T> constexpr bool kIsFloat16 = false;

INLINE Index least(Index a, Index b) { return a < b ? a : b; }
template <class T> INLINE void store(T* to, float value) { *to = static_cast<T>(value); }

INLINE float absolute(float x) { return fabsf(x); }
INLINE float round_down(float x) { return floorf(x); }
INLINE float truncated(float x) { return truncf(x); }
INLINE float round_to_even(float x) { return rintf(x); }
INLINE float remainder_of(float a, float b) { return fmodf(a, b); }
INLINE float square_root(float x) { return sqrtf(x); }
INLINE float exponential(float x) { return expf(x); }
INLINE float logarithm(float x) { return logf(x); }
INLINE float hyperbolic_tangent(float x) { return tanhf(x); }
INLINE float error_function(float x) { return erff(x); }
INLINE float sine(float x) { return sinf(x); }
INLINE float cosine(float x) { return cosf(x); }
