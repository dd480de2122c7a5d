#pragma once

#include "core/compiler/ir/program.h"

namespace evokernel::compiler {

/// A sum of products of two operands, each of which varies along kept axes that the other does not. A matrix
/// product has one axis of each kind; a convolution has several. `right` owns the last of those axes.
struct Contraction {
    Access left;  ///< the operand, or if that is computed, its largest load
    Access right;
    Axes batch;    ///< both vary, or neither
    Axes rows;     ///< only `left` varies
    Axes columns;  ///< only `right` varies
    Axes depth;    ///< summed over

    /// For an operand that is cast, unpacked or padded as it is read.
    std::optional<Expr> computed_left;
    std::optional<Expr> computed_right;

    Expr left_value() const { return computed_left.value_or(Expr(left)); }
    Expr right_value() const { return computed_right.value_or(Expr(right)); }

    Contraction swapped() const {
        return {right, left, batch, columns, rows, depth, computed_right, computed_left};
    }
};

std::optional<Contraction> as_contraction(const Stage& stage);

/// For a contraction: whether its depth and one side are so short that it is only a few scaled vectors.
bool has_tiny_matrices(const Stage& stage);

}  // namespace evokernel::compiler
