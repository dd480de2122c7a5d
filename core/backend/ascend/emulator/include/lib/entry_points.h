#pragma once

#include "emu/types.h"

/// What the high-level calls hand to the emulator's library.
namespace evokernel_emu::library {

/// A tensor in the unified buffer or, where it has no place, a scalar.
struct Operand {
    const Local* place = nullptr;
    Type type = Type::Other;
    double scalar = 0;
};

template <class T>
EMU_CALL Operand operand(const T& source) {
    if constexpr (requires { source.evokernel_emu_place; })
        return {&source.evokernel_emu_place, kTypeOf<typename T::PrimType>};
    else
        return {nullptr, kTypeOf<T>, static_cast<double>(source)};
}

template <class Tensor>
EMU_CALL Operand floating(const Tensor& tensor) {
    static_assert(kIsOneOf<typename Tensor::PrimType, Half, float>,
                  "on Atlas A2 this call takes half or float");
    return operand(tensor);
}

// clang-format off
enum class Function : uint8_t {
    Tanh, Sinh, Cosh, Asinh, Acosh, Atanh, Sin, Cos, Tan, Asin, Acos, Atan, Erf, Erfc, Lgamma, Digamma,
    Exp, Log, Log2, Log10, Floor, Ceil, Round, Trunc, Frac, Sign, ClampMax, ClampMin, Power, Fmod, Xor, Axpy,
    Sigmoid, Silu, Swish, Gelu, FasterGelu, FasterGeluV2, SwiGLU, GeGLU, ReGlu
};
// clang-format on

/// Throughout, `work` is the sharedTmpBuffer. Without one, a call works in what InitBuffer has left.
struct Elementwise {
    Function function;
    uint32_t count;
    Operand work;
    Operand dst;
    Operand first;
    Operand second = {};
    float parameter = 0;
};
void apply(const Elementwise& call);
void arange(const Operand& dst, double first, double step, int32_t count);

/// Rows of `width` elements that start `pitch` elements apart.
struct Rows {
    uint32_t count;
    uint32_t pitch;
    uint32_t width;
};

struct Softmax {
    enum class Kind : uint8_t { Plain, Simple, Log, Flash };
    Kind kind;
    Rows rows;
    bool is_nz;
    Operand work;
    Operand dst;
    Operand src;
    Operand sum = {};
    Operand max = {};
    /// For a flash update: the earlier tiles' statistics, and the factor by which their results shrink.
    Operand old_sum = {};
    Operand old_max = {};
    Operand rescale = {};
};
void softmax(const Softmax& call);

struct Norm {
    enum class Kind : uint8_t { Rms, WithVariance, WithRstd };
    Kind kind;
    Rows rows;
    float epsilon;
    Operand work;
    Operand dst;
    Operand src;
    Operand gamma;
    Operand beta = {};
    Operand mean = {};
    Operand spread = {};
};
void normalise(const Norm& call);

enum class Fold : uint8_t { Sum, Mean, Max, Min, Prod, Any, All };

struct Reduction {
    const char* name;
    Fold fold;
    Rows rows;
    bool along_rows;  ///< each row gives a result; otherwise each column does
    bool reuses_source;
    Operand work;
    Operand dst;
    Operand src;
};
void reduce_rows(const Reduction& call);

void cumulative_sum(const Rows& rows, bool along_rows, const Operand& work, const Operand& dst,
                    const Operand& last_row, const Operand& src);

/// Both shapes have `dimensions` extents.
void broadcast(int dimensions, int axis, const Operand& work, const Operand& dst, const uint32_t* dst_shape,
               const Operand& src, const uint32_t* src_shape);

}  // namespace evokernel_emu::library

#define EMU_LIB ::evokernel_emu::library

/// Nearly every call comes with and without a sharedTmpBuffer. DEFINE gets the `work` operand, then the
/// parameter with its comma, so that it can put it where the call has it.
#define EMU_WITH_AND_WITHOUT_WORK(DEFINE, NAME) \
    DEFINE(NAME, EMU_LIB::Operand{}, )          \
    DEFINE(NAME, EMU_LIB::operand(sharedTmpBuffer), const LocalTensor<uint8_t>& sharedTmpBuffer, )
