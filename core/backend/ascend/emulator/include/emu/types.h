#pragma once

#include <cstddef>
#include <cstdint>

/// Marks an Ascend C call. It is always inlined, so that a finding can name the kernel's own line.
#define EMU_CALL [[gnu::always_inline]] inline

// A kernel that drives the cube core is compiled twice, as it is for a device. In the cube's half, the vector
// unit's calls do nothing.
#ifdef EMU_CUBE_HALF
#define EMU_VECTOR_WORK \
    {                   \
    }
#else
#define EMU_VECTOR_WORK
#endif

namespace evokernel_emu {
// As with the real compiler, only a cast that survives optimisation is refused.
[[gnu::error("not support bf16 type cast: use ToFloat, ToBfloat16 or Cast")]] void scalar_bfloat16_cast();

constexpr uint16_t round_to_bfloat16(float value) {
    const auto bits = __builtin_bit_cast(uint32_t, value);
    const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
    return static_cast<uint16_t>(is_nan ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}
constexpr float widen_bfloat16(uint16_t bits) { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
}  // namespace evokernel_emu

/// A storage type: the device converts only its constants, and has no arithmetic for it.
struct bfloat16_t {  // NOLINT(readability-identifier-naming)
    bfloat16_t() = default;
    EMU_CALL constexpr bfloat16_t(float value) : evokernel_emu_bits(evokernel_emu::round_to_bfloat16(value)) {
        if (!__builtin_is_constant_evaluated() && !__builtin_constant_p(value))
            evokernel_emu::scalar_bfloat16_cast();
    }
    EMU_CALL constexpr operator float() const {
        if (!__builtin_is_constant_evaluated() && !__builtin_constant_p(evokernel_emu_bits))
            evokernel_emu::scalar_bfloat16_cast();
        return evokernel_emu::widen_bfloat16(evokernel_emu_bits);
    }

    uint16_t evokernel_emu_bits;
};

#if defined(__aarch64__)
using half = __fp16;
#else
using half = _Float16;
#endif
using float16_t = half;
using float32_t = float;

namespace evokernel_emu {

using Half = ::half;

// clang-format off
enum class Type : uint8_t {
    Float, Half, Bfloat16, Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Other
};
// clang-format on

template <class T>
constexpr Type kTypeOf = __is_same(T, float)        ? Type::Float
                         : __is_same(T, Half)       ? Type::Half
                         : __is_same(T, bfloat16_t) ? Type::Bfloat16
                         : __is_same(T, int8_t)     ? Type::Int8
                         : __is_same(T, uint8_t)    ? Type::Uint8
                         : __is_same(T, int16_t)    ? Type::Int16
                         : __is_same(T, uint16_t)   ? Type::Uint16
                         : __is_same(T, int32_t)    ? Type::Int32
                         : __is_same(T, uint32_t)   ? Type::Uint32
                         : __is_same(T, int64_t)    ? Type::Int64
                         : __is_same(T, uint64_t)   ? Type::Uint64
                                                    : Type::Other;

template <class T, class... Allowed>
constexpr bool kIsOneOf = (__is_same(T, Allowed) || ...);

constexpr uint32_t size_of(Type type) {
    constexpr uint32_t kSizes[] = {4, 2, 2, 1, 1, 2, 2, 4, 4, 8, 8, 1};
    return kSizes[static_cast<int>(type)];
}

/// A scalar operand of any type, as the bits that a register would hold.
template <class T>
EMU_CALL uint64_t bits_of(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

/// A core's units, which run side by side. CopyIn is MTE2, CopyOut is MTE3, Load is MTE1, and Store is FIX.
enum class Pipe : uint8_t { Scalar, Vector, CopyIn, CopyOut, Cube, Load, Store };

/// A core's memories. A vector core has the unified buffer, and a cube core the others.
enum class Space : uint8_t { Unified, L1, L0A, L0B, L0C, Bias, Scales };

/// A place in a core's memory, and how much of its tensor lies beyond it.
struct Local {
    char* data = nullptr;
    uint32_t bytes = 0;
    Space space = Space::Unified;
};

/// The cores that one block of a kernel takes. Only those called mixed on a device can signal each other.
enum class KernelType : uint8_t { Vector, Cube, MixedVector, MixedCube, OneToOne, OneToTwo };

}  // namespace evokernel_emu
