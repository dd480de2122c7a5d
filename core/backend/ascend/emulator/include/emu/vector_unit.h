#pragma once

#include "emu/types.h"

/// The entry points of the emulator's vector unit.
namespace evokernel_emu {

/// Stands for a `uint8_t repeatTime`, and keeps what was asked for, so that wrapping can be reported.
struct RepeatTime {
    EMU_CALL constexpr RepeatTime(int64_t count) : asked(count) {}
    int64_t asked;
};

/// Which elements a call works on.
struct Extent {
    enum class Form : uint8_t {
        Count,     ///< the first `value`
        Prefix,    ///< the first `value` of each repeat
        Bitmap,    ///< those in `bitmap`, of each repeat
        Register,  ///< as SetVectorMask said
    };
    Form form;
    int64_t value;
    const uint64_t* bitmap;
    int64_t repeats;
    bool repeats_wrap = true;  ///< at 256, as in every single instruction
};

EMU_CALL Extent first(int64_t count) { return {Extent::Form::Count, count, nullptr, 0}; }
EMU_CALL Extent masked(bool sets_mask, uint64_t mask, RepeatTime repeats) {
    return {sets_mask ? Extent::Form::Prefix : Extent::Form::Register, static_cast<int64_t>(mask), nullptr,
            repeats.asked};
}
EMU_CALL Extent masked(bool sets_mask, const uint64_t* mask, RepeatTime repeats) {
    return {sets_mask ? Extent::Form::Bitmap : Extent::Form::Register, 0, mask, repeats.asked};
}

/// Strides are in 32-byte blocks.
struct Operand {
    const Local* tensor = nullptr;
    Type type = Type::Other;
    int32_t block_stride = 1;
    int32_t repeat_stride = 8;
};

/// The second source is `scalar` where it has no tensor.
struct VectorCall {
    const char* name;
    Extent extent;
    Operand result;
    Operand first = {};
    Operand second = {};
    uint64_t scalar = 0;
};

// clang-format off
enum class Op : uint8_t {
    Add, Sub, Mul, Div, Max, Min, And, Or, AddRelu, SubRelu, LeakyRelu, ShiftLeft, ShiftRight, RoundingShiftRight,
    MulAddDst, FusedMulAdd, FusedMulAddRelu,
    Abs, Relu, Not, Exp, Ln, Sqrt, Rsqrt, Reciprocal
};
// clang-format on
enum class Rounding : uint8_t { None, Even, Down, Up, Away, ToZero, Odd };
enum class Relation : uint8_t { Less, Greater, Equal, LessEqual, GreaterEqual, NotEqual };

void set_mask_counts(bool counts);
void set_mask(uint64_t high, uint64_t low);
void set_mask_prefix(int64_t length, bool counts);
uint64_t* address_registers();

void compute(const VectorCall& call, Op op) EMU_VECTOR_WORK;

/// The round modes that Atlas A2 has for a pair of types, as bits in the order of RoundMode.
constexpr unsigned roundings_of(Type from, Type to) {
    constexpr unsigned kNone = 0b1, kRounded = 0b111110, kOdd = 0b1000000;
    const auto only = [to](unsigned modes, auto... types) { return ((to == types) || ...) ? modes : 0; };
    switch (from) {
        case Type::Half:
            return only(kRounded, Type::Int32, Type::Int16, Type::Int8, Type::Uint8) |
                   only(kNone, Type::Float, Type::Int8, Type::Uint8);
        case Type::Float:
            return only(kRounded, Type::Float, Type::Half, Type::Bfloat16, Type::Int16, Type::Int32,
                        Type::Int64) |
                   only(kNone | kOdd, Type::Half);
        case Type::Bfloat16: return only(kNone, Type::Float) | only(kRounded, Type::Int32);
        case Type::Int8:
        case Type::Uint8: return only(kNone, Type::Half);
        case Type::Int16: return only(kRounded, Type::Half) | only(kNone, Type::Half, Type::Float);
        case Type::Int32:
            return only(kRounded, Type::Float, Type::Half) | only(kOdd, Type::Half) |
                   only(kNone, Type::Float, Type::Half, Type::Int16, Type::Int64);
        case Type::Int64: return only(kNone, Type::Int32) | only(kRounded, Type::Float);
        default: return 0;
    }
}

void cast(const VectorCall& call, Rounding rounding) EMU_VECTOR_WORK;
void set_dequantise_scale(float scale);
float round_to_whole(float value, Rounding rounding);
Half round_to_half(float value, Rounding rounding);

/// With no result tensor, the bits go to the compare register.
void compare(const VectorCall& call, Relation relation) EMU_VECTOR_WORK;
void load_compare_register(const Local& from) EMU_VECTOR_WORK;
void store_compare_register(const Local& to) EMU_VECTOR_WORK;
uint64_t compare_register();  ///< its first bits
/// Null `choices` means the compare register. With `restarts`, every repeat uses their first bits again.
void select(const VectorCall& call, const Local* choices, bool restarts) EMU_VECTOR_WORK;

/// How many neighbours one result stands for.
enum class Group : uint8_t { Pair, Block, Repeat };
enum class Report : uint8_t { ValueIndex, IndexValue, Value, Index };
/// The result's repeat stride is in units of one repeat's results.
void reduce_groups(const VectorCall& call, Op op, Group group, Report report) EMU_VECTOR_WORK;
void reduce_all(const VectorCall& call, Op op, const Local& work, bool with_index) EMU_VECTOR_WORK;
/// Adds all repeats into the register that `last_sum` reads.
void accumulate(const VectorCall& call) EMU_VECTOR_WORK;
float last_sum();
/// The largest or least value that the last reduction met, and its place.
float last_extreme(uint32_t& index);

void duplicate(const VectorCall& call) EMU_VECTOR_WORK;
void count_up(const VectorCall& call) EMU_VECTOR_WORK;
void copy_lanes(const VectorCall& call) EMU_VECTOR_WORK;
void broadcast_blocks(const VectorCall& call) EMU_VECTOR_WORK;
/// `second` holds byte offsets from `scalar` bytes into `first`.
void gather(const VectorCall& call) EMU_VECTOR_WORK;
/// Keeps the elements that `second`, or the built-in pattern `scalar`, marks. Returns how many there were.
uint64_t gather_marked(const VectorCall& call);
/// Transposes `matrices` of `rows` by `columns` elements.
void transpose(const VectorCall& call, uint32_t matrices, uint32_t rows, uint32_t columns) EMU_VECTOR_WORK;
/// Transposes 16 blocks at the addresses `from` into 16 at `to`. The call gives the type and the repeats.
void transpose_blocks(const VectorCall& call, const uint64_t* to, const uint64_t* from) EMU_VECTOR_WORK;

// Sorting is from the largest down, on records of 8 bytes: a score, then an index in the second word.
/// Sorts runs of `run` scores, with their indices, into records.
void sort_runs(const char* name, Type type, const Local& records, const Local& scores, const Local& indices,
               uint32_t count, uint32_t run) EMU_VECTOR_WORK;

struct Merge {
    Type type;
    Local result;
    Local lists[4];
    uint32_t lengths[4];
    uint32_t list_bits;
    bool stops_early;  ///< as soon as one list runs out
    uint32_t repeats;
};
void merge_lists(const Merge& merge) EMU_VECTOR_WORK;
/// How many records the last merge took from a list.
uint32_t last_merged(int list);
void split_records(Type type, const Local& scores, const Local& indices, const Local& records,
                   uint32_t count) EMU_VECTOR_WORK;

}  // namespace evokernel_emu
