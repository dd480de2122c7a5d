#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/compiler/ir/access.h"

namespace evokernel::compiler {

/// All arithmetic is in float32, with truth as 0 or 1. An `If` takes (left, right, then, otherwise).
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
    Absolute,
    Floor,
    SquareRoot,
    Exponential,
    Logarithm,
    Tanh,
    Erf,
    Sine,
    Cosine,
};

constexpr bool is_choice(Op op) { return op >= Op::IfLess && op <= Op::IfEqual; }

/// The value of one element. Immutable, and cheap to copy.
class Expr {
public:
    Expr(double constant);
    explicit Expr(Access load);

    /// Simplifies as it builds.
    static Expr apply(Op op, std::vector<Expr> operands);

    Op op() const { return term_->op; }
    const std::vector<Expr>& operands() const { return term_->operands; }
    float constant() const { return term_->constant; }
    const Access& access() const { return term_->access; }
    bool is(float value) const { return op() == Op::Constant && constant() == value; }

    /// Whether it loads from `buffer`, or looks up an index there.
    bool reads(BufferId buffer) const;
    const std::vector<BufferId>& buffers() const { return term_->buffers; }

    /// Equal for copies of one expression.
    const void* identity() const { return term_.get(); }

private:
    struct Term {
        Op op = Op::Constant;
        std::vector<Expr> operands;
        float constant = 0;
        Access access;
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

Expr replace_loads(const Expr& expression, const std::function<Expr(const Access&)>& replacement);

/// Applies `change` to every load, and to the indices that they look up.
Expr change_loads(const Expr& expression, const std::function<void(Access&)>& change);

/// One operation of an expression. Its operands are the positions of earlier instructions.
struct Instruction {
    Op op = Op::Constant;
    std::vector<std::size_t> operands;
    float constant = 0;
    Access access;

    bool operator==(const Instruction&) const = default;
};

/// The distinct operations of `expression` in an order of evaluation. The last is its result.
std::vector<Instruction> linearise(const Expr& expression);

/// The distinct loads of `expression`.
std::vector<Access> loads_of(const Expr& expression);

}  // namespace evokernel::compiler
