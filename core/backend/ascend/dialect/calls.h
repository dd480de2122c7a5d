#pragma once

#include "core/backend/ascend/dialect/layout.h"

namespace evokernel::compiler::ascend {

/// A value inside a vector kernel: a tensor of floats, or one float.
struct TileValue {
    std::string text;
    Spread spread = Spread::Number;

    bool is_tensor() const { return spread != Spread::Number; }
};

/// The kernel's words for how many elements a tensor of that spread holds now, and for their Span.
std::string_view count_of(Spread spread);
std::string_view span_of(Spread spread);

/// Writes vector calls, and keeps the tensors that they work in. Scratch tensors are reused as values die.
class VectorCalls {
public:
    struct Tensor {
        std::string name;
        Spread spread = Spread::Whole;
        Room room;
        std::string elements;  ///< in terms of the kernel's constants
        bool is_scratch = false;
        bool is_busy = true;
        bool is_borrowed = false;
    };

    VectorCalls(Code& code, Arithmetic& arithmetic) : code_(code), arithmetic_(arithmetic) {}

    /// A tensor that lasts for the whole kernel. The same name gives the same one.
    TileValue lasting(const std::string& name, Spread spread, std::int64_t floats = 1);
    TileValue scratch(Spread spread);

    /// As much as `reduce_along` works in, which for long lines is far less than a tile.
    TileValue partial_results();
    void release(const TileValue& value);

    /// Lets a queue's tile serve as scratch once it is released, and until it is given back.
    void borrow(const std::string& tile);
    void give_back(const std::string& tile);
    bool is_scratch(const TileValue& value) const;
    const std::vector<Tensor>& tensors() const { return tensors_; }
    bool uses_mask() const { return uses_mask_; }

    /// One operation, after which the `spent` operands are free. A tensor result goes to `destination`, if
    /// one is named.
    TileValue apply(Op op, std::vector<TileValue> operands, std::vector<TileValue> spent,
                    const std::string& destination = "");

    /// Copies `value` into `to`, broadcasting it if need be.
    void assign(const TileValue& to, const TileValue& value);

    /// `value` if it has that spread, or else a scratch tensor that has, which joins `spent`.
    TileValue widened(const TileValue& value, Spread spread, std::vector<TileValue>& spent);

    /// Converts between floats and elements of `type`.
    void cast_from(DType type, const TileValue& to, const std::string& from);
    void cast_to(DType type, const std::string& to, const TileValue& from);

private:
    /// Room for Erf, Sin and Cos, which need three repeats however few their elements are.
    TileValue series_work(Spread spread);

    void write_binary(Op op, const TileValue& result, const TileValue& a, const TileValue& b);
    void write_choice(Op op, const TileValue& result, const std::vector<TileValue>& x);
    void write_function(Op op, const TileValue& result, const std::vector<TileValue>& x,
                        std::vector<TileValue>& spent);
    TileValue rounded(DType type, const TileValue& x, const std::vector<TileValue>& spent,
                      const std::string& destination);
    void cast_by_half(std::string_view helper, const std::string& to, const std::string& from, Spread spread);

    Code& code_;
    Arithmetic& arithmetic_;
    std::vector<Tensor> tensors_;
    int numbers_ = 0;
    bool uses_mask_ = false;
};

/// The high-level maths needs room to work in, and may not write over its source.
constexpr bool is_high_level(Op op) { return op >= Op::Tanh; }

/// An operation's vector call.
std::string_view call_name(Op op);

}  // namespace evokernel::compiler::ascend
