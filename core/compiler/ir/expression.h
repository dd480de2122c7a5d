#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/compiler/ir/access.h"

namespace evokernel::compiler {

/// Whole numbers wrap, and divide towards zero. An `If` takes (left, right, then, otherwise). The costly
/// operations come last.
enum class Op {
    Constant,
    Load,
    Add,
    Subtract,
    Multiply,
    Divide,
    Maximum,
    Minimum,
    IfLess,
    IfLessEqual,
    IfEqual,
    Convert,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Absolute,
    Floor,
    Truncate,
    Round,  ///< halves go to the even neighbour
    RoundToFloat16,
    RoundToBFloat16,
    SquareRoot,
    Exponential,
    Logarithm,
    Tanh,
    Erf,
    Sine,
    Cosine,
    Remainder,            ///< with the dividend's sign
    Power,                ///< not in float32
    ExponentialMinusOne,  ///< only in float64
    LogarithmOfOnePlus,   ///< likewise
};

constexpr bool is_choice(Op op) { return op >= Op::IfLess && op <= Op::IfEqual; }
constexpr bool gives_whole_number(Op op) { return op >= Op::Floor && op <= Op::Round; }

/// The value of one element, in one of the types that `arithmetic_of` gives. Truth is a float32 0 or 1.
/// Immutable, and cheap to copy.
class Expr {
public:
    /// Like one of Python's numbers, it takes the type of what it meets, and is float32 if it meets none.
    Expr(double constant);
    Expr(Number constant, DType type);
    explicit Expr(Access load);

    /// Brings the operands to one type, and simplifies as it builds.
    static Expr apply(Op op, std::vector<Expr> operands);

    /// Cast as PyTorch casts.
    Expr as(DType type) const;

    /// The same operation on other operands.
    Expr with(std::vector<Expr> operands) const;

    DType type() const { return term_->type; }
    bool has_type() const { return term_->has_type; }
    bool is_all_float32() const { return term_->is_all_float32; }
    Op op() const { return term_->op; }
    const std::vector<Expr>& operands() const { return term_->operands; }
    Number constant() const { return term_->constant; }
    const Access& access() const { return term_->access; }
    bool is(Number value) const { return op() == Op::Constant && constant() == value; }

    /// Whether it loads from `buffer`, or looks up an index there.
    bool reads(BufferId buffer) const;
    const std::vector<BufferId>& buffers() const { return term_->buffers; }

    /// Equal for copies of one expression.
    const void* identity() const { return term_.get(); }

private:
    struct Term {
        Op op = Op::Constant;
        DType type = DType::Float32;
        std::vector<Expr> operands;
        Number constant = 0;
        Access access;
        bool has_type = true;
        bool is_all_float32 = true;
        std::vector<BufferId> buffers;  ///< all that it reads, sorted
    };
    explicit Expr(Term term);

    std::shared_ptr<const Term> term_;
};

inline Expr operator+(const Expr& a, const Expr& b) { return Expr::apply(Op::Add, {a, b}); }
inline Expr operator-(const Expr& a, const Expr& b) { return Expr::apply(Op::Subtract, {a, b}); }
inline Expr operator*(const Expr& a, const Expr& b) { return Expr::apply(Op::Multiply, {a, b}); }
inline Expr operator/(const Expr& a, const Expr& b) { return Expr::apply(Op::Divide, {a, b}); }
inline Expr operator-(const Expr& a) { return a * -1.0; }
inline Expr maximum(const Expr& a, const Expr& b) { return Expr::apply(Op::Maximum, {a, b}); }
inline Expr minimum(const Expr& a, const Expr& b) { return Expr::apply(Op::Minimum, {a, b}); }
inline Expr absolute(const Expr& a) { return Expr::apply(Op::Absolute, {a}); }
inline Expr round_down(const Expr& a) { return Expr::apply(Op::Floor, {a}); }
inline Expr truncated(const Expr& a) { return Expr::apply(Op::Truncate, {a}); }
inline Expr round_to_even(const Expr& a) { return Expr::apply(Op::Round, {a}); }
inline Expr square_root(const Expr& a) { return Expr::apply(Op::SquareRoot, {a}); }
inline Expr exponential(const Expr& a) { return Expr::apply(Op::Exponential, {a}); }
inline Expr logarithm(const Expr& a) { return Expr::apply(Op::Logarithm, {a}); }
inline Expr clamped(const Expr& a, const Expr& low, const Expr& high) {
    return minimum(maximum(a, low), high);
}
inline Expr less(const Expr& a, const Expr& b) { return Expr::apply(Op::IfLess, {a, b, 1.0, 0.0}); }
inline Expr less_equal(const Expr& a, const Expr& b) {
    return Expr::apply(Op::IfLessEqual, {a, b, 1.0, 0.0});
}
inline Expr equal(const Expr& a, const Expr& b) { return Expr::apply(Op::IfEqual, {a, b, 1.0, 0.0}); }
inline Expr where(const Expr& condition, const Expr& then, const Expr& otherwise) {
    return Expr::apply(Op::IfEqual, {condition, 0.0, otherwise, then});
}
inline Expr truth(const Expr& x) { return where(x, 1.0, 0.0); }

/// Computes `visit(term, results of its operands)` once for each term, however often it is shared.
template <class Result, class Visit>
Result fold(const Expr& term, std::unordered_map<const void*, Result>& seen, const Visit& visit) {
    if (const auto found = seen.find(term.identity()); found != seen.end()) return found->second;
    std::vector<Result> operands;
    operands.reserve(term.operands().size());
    for (const auto& operand : term.operands()) operands.push_back(fold(operand, seen, visit));
    return seen.emplace(term.identity(), visit(term, std::move(operands))).first->second;
}

Expr replace_loads(const Expr& expression, const std::function<Expr(const Access&)>& replacement);

/// Applies `change` to every load, and to the indices that they look up.
Expr change_loads(const Expr& expression, const std::function<void(Access&)>& change);

/// One operation of an expression. Its operands are the positions of earlier instructions.
struct Instruction {
    Op op = Op::Constant;
    std::vector<std::size_t> operands;
    Number constant = 0;
    Access access;
    DType type = DType::Float32;

    bool operator==(const Instruction&) const = default;
};

/// The distinct operations of `expression` in an order of evaluation. The last is its result.
std::vector<Instruction> linearise(const Expr& expression);

/// The distinct loads of `expression`.
std::vector<Access> loads_of(const Expr& expression);

bool varies_along(const Expr& expression, std::size_t axis);

/// `scale * element + rest`.
struct Linear {
    Expr scale;
    Expr rest;
};

/// `value` as a linear function of the one element that it loads from `buffer`, if it is one.
std::optional<Linear> linear_in(const Expr& value, BufferId buffer);

}  // namespace evokernel::compiler
