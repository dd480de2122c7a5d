#pragma once

#include <cfloat>
#include <climits>
#include <type_traits>

#include "emu/runtime.h"

// The keywords and built-ins that the real compiler adds to C++.
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef __aicore__
#define __aicore__
#endif
#ifndef __global__
#define __global__
#endif
// What `[aicore]` and `[host, aicore]` are rewritten to.
#define EMU_ON_DEVICE
#define EMU_ON_BOTH
#define __host_aicore__ EMU_ON_BOTH
#define __forceinline__ inline
#define __vector__
#define __cube__
#define __mix__(...)
#define __schedmode__(...)
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __kfc_workspace__
#define __inout_pipe__(...)
#define __CCE__ 1
#define __CCE_IS_AICORE__ 1
#define __CCE_AICORE__ 220
#define __NPU_ARCH__ 2201
#ifdef EMU_CUBE_HALF
#define __DAV_C220_CUBE__ 1
#define __DAV_CUBE__ 1
#else
#define __DAV_C220_VEC__ 1
#define __DAV_VEC__ 1
#endif
// NOLINTEND(bugprone-reserved-identifier)
#define GM_ADDR __gm__ uint8_t*
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

/// Two to a byte. It can be named, but no call on it is emulated.
struct EmuInt4 {
    uint8_t bits;
};

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The scalar unit's few maths instructions; there is no libm on the device. The empty packs let any function
// of the kernel's own, or of <cmath>, take precedence.
template <class T, class... None>
EMU_CALL std::enable_if_t<std::is_arithmetic_v<T> && sizeof...(None) == 0, T> sqrt(T x, None...) {
    return static_cast<T>(__builtin_sqrtf(static_cast<float>(x)));
}
template <class T, class... None>
EMU_CALL std::enable_if_t<std::is_arithmetic_v<T> && sizeof...(None) == 0, T> abs(T x, None...) {
    return x < 0 ? -x : x;
}
template <class T, class... None>
EMU_CALL std::enable_if_t<std::is_arithmetic_v<T> && sizeof...(None) == 0, T> min(T a, T b, None...) {
    return b < a ? b : a;
}
template <class T, class... None>
EMU_CALL std::enable_if_t<std::is_arithmetic_v<T> && sizeof...(None) == 0, T> max(T a, T b, None...) {
    return a < b ? b : a;
}

namespace AscendC {

constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint8_t HALF_FACTOR = 2;
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint32_t F32_NEG_INF = 0xFF800000;

using int4b_t = EmuInt4;

template <class T>
using PrimT = T;

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};
template <bool kCondition, class T, class U>
using Conditional = std::conditional<kCondition, T, U>;
template <class T, class... Listed>
EMU_CALL constexpr bool SupportType() {
    return (std::is_same_v<T, Listed> || ...);
}

namespace Std {
using std::bool_constant, std::conditional, std::conditional_t, std::enable_if, std::enable_if_t,
    std::false_type, std::integral_constant, std::is_base_of, std::is_base_of_v, std::is_convertible,
    std::is_convertible_v, std::is_same, std::is_same_v, std::true_type;

template <class T, class U>
EMU_CALL T min(const T src0, const U src1) {
    static_assert(is_same_v<T, U>, "Std::min takes two values of one type");
    return src1 < src0 ? src1 : src0;
}
template <class T, class U>
EMU_CALL T max(const T src0, const U src1) {
    static_assert(is_same_v<T, U>, "Std::max takes two values of one type");
    return src0 < src1 ? src1 : src0;
}
}  // namespace Std

}  // namespace AscendC

namespace evokernel_emu {

#ifdef EMU_CUBE_HALF
constexpr bool kIsCubeHalf = true;
#else
constexpr bool kIsCubeHalf = false;
#endif

template <class Call>
void invoke(const void* bound) {
    (*static_cast<const Call*>(bound))();
}

#ifdef EMU_UNDECLARED_TYPE
template <class Call>
inline const bool kIsRegistered = register_half(invoke<Call>, kIsCubeHalf, KernelType::EMU_UNDECLARED_TYPE);
#endif

/// What `kernel<<<blocks, control, stream>>>` is rewritten to. As on a device, the kernel runs later.
template <class Kernel>
auto launch(Kernel kernel, uint32_t blocks, const void* /*control*/, void* /*stream*/) {
    return [=](auto... arguments) {
        const auto call = [=] { kernel(arguments...); };
        static_assert(__is_trivially_copyable(decltype(call)), "a kernel's arguments must be plain data");
#ifdef EMU_UNDECLARED_TYPE
        if (!kIsRegistered<decltype(call)>) return;
#endif
        enqueue_launch(blocks, invoke<decltype(call)>, &call, sizeof call);
    };
}

}  // namespace evokernel_emu
