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
void apply(const Elementwise& call) EMU_VECTOR_WORK;
void arange(const Operand& dst, double first, double step, int32_t count) EMU_VECTOR_WORK;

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
    bool is_packed;  ///< a row's statistic is one element, and not a block of them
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
void softmax(const Softmax& call) EMU_VECTOR_WORK;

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
void normalise(const Norm& call) EMU_VECTOR_WORK;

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
void reduce_rows(const Reduction& call) EMU_VECTOR_WORK;

void cumulative_sum(const Rows& rows, bool along_rows, const Operand& work, const Operand& dst,
                    const Operand& last_row, const Operand& src) EMU_VECTOR_WORK;

/// Both shapes have `dimensions` extents.
void broadcast(int dimensions, int axis, const Operand& work, const Operand& dst, const uint32_t* dst_shape,
               const Operand& src, const uint32_t* src_shape) EMU_VECTOR_WORK;

/// With `sums_only`, each row gives just the sum of its products, in a block.
/// Fills each row whose `max` has the bits `from`. False if there is none.
bool adjust_softmax(const Rows& rows, bool is_packed, const Operand& result, const Operand& max,
                    uint32_t from, float to);
void softmax_gradient(const Rows& rows, bool sums_only, const Operand& work, const Operand& dst,
                      const Operand& gradient, const Operand& src) EMU_VECTOR_WORK;

/// dst = src * scale + offset. A tensor of scales or offsets has one for each column.
struct Scaling {
    const char* name;
    Rows rows;
    uint32_t dst_pitch;
    Operand work;
    Operand dst;
    Operand src;
    Operand scale;
    Operand offset = {};
};
void scale_columns(const Scaling& call) EMU_VECTOR_WORK;

/// `marked` is taken where the mask is not zero. Its rows are `mask_pitch` apart.
void select_by_bytes(const Rows& rows, uint32_t mask_pitch, const Operand& work, const Operand& dst,
                     const Operand& unmarked, const Operand& marked, const Operand& mask) EMU_VECTOR_WORK;

struct TopK {
    Rows rows;
    uint32_t count;
    bool takes_largest;
    Operand work;
    Operand values;
    Operand indices;
    Operand src;
    Operand src_indices;  ///< one row of them, or none
    Operand finished;     ///< a byte for each row, or none
};
void top_k(const TopK& call) EMU_VECTOR_WORK;

}  // namespace evokernel_emu::library

#define EMU_LIB ::evokernel_emu::library

/// Nearly every call comes with and without a sharedTmpBuffer. DEFINE gets the `work` operand, then the
/// parameter with its comma, so that it can put it where the call has it.
#define EMU_WITH_AND_WITHOUT_WORK(DEFINE, NAME) \
    DEFINE(NAME, EMU_LIB::Operand{}, )          \
    DEFINE(NAME, EMU_LIB::operand(sharedTmpBuffer), const LocalTensor<uint8_t>& sharedTmpBuffer, )
