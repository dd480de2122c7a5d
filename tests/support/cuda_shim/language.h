#pragma once

// CUDA's keywords, types and library, as far as generated kernels use them. It follows threads.h.

#define __global__ static
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static  // blocks that have any run one after another

#define fabsf __builtin_fabsf
#define floorf __builtin_floorf
#define sqrtf __builtin_sqrtf
#define tanhf __builtin_tanhf
#define erff __builtin_erff
#define sinf __builtin_sinf
#define cosf __builtin_cosf
#define expf __builtin_expf
#define logf __builtin_logf
#define truncf __builtin_truncf
#define rintf __builtin_rintf
#define fmodf __builtin_fmodf
#define fabs __builtin_fabs
#define floor __builtin_floor
#define trunc __builtin_trunc
#define rint __builtin_rint
#define sqrt __builtin_sqrt
#define exp __builtin_exp
#define log __builtin_log
#define tanh __builtin_tanh
#define erf __builtin_erf
#define sin __builtin_sin
#define cos __builtin_cos
#define fmod __builtin_fmod
#define pow __builtin_pow
#define expm1 __builtin_expm1
#define log1p __builtin_log1p
#define fast_exponential __builtin_expf
#define fast_logarithm __builtin_logf
#define fast_quotient(a, b) ((a) / (b))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)

using cudaStream_t = void*;
#if defined(__aarch64__)
using __half = __fp16;
#else
using __half = _Float16;
#endif

struct __nv_bfloat16 {
    unsigned short bits;

    __nv_bfloat16() = default;
    explicit __nv_bfloat16(float value) {
        const auto word = __builtin_bit_cast(unsigned, value);
        bits = value == value ? (word + 0x7FFF + (word >> 16) % 2) >> 16 : 0x7FFF;
    }
    operator float() const { return __builtin_bit_cast(float, unsigned{bits} << 16); }
};

static void prefetch(const void*, int) {}
static void atomicAdd(float* total, float term) { *total += term; }

// A device faults on a misaligned access, where a processor would not.
namespace shim {
static void* aligned(const void* place, size_t bytes) {
    require(reinterpret_cast<size_t>(place) % bytes == 0, "a misaligned address");
    return const_cast<void*>(place);
}
template <class Pointer>
static Pointer aligned_cast(const void* place) {
    return static_cast<Pointer>(aligned(place, alignof(std::remove_pointer_t<Pointer>)));
}
}  // namespace shim
