#pragma once

#include <optional>

#include "core/compiler/ir/program.h"

namespace evokernel::compiler {

/// A sum of products of two loads, each of which varies along kept axes that the other does not. A matrix
/// product has one axis of each kind; a convolution has several. `right` owns the last of those axes.
struct Contraction {
    Access left;
    Access right;
    Axes batch;    ///< both vary, or neither
    Axes rows;     ///< only `left` varies
    Axes columns;  ///< only `right` varies
    Axes depth;    ///< summed over

    Contraction swapped() const { return {right, left, batch, columns, rows, depth}; }
};

std::optional<Contraction> as_contraction(const Step& step);

}  // namespace evokernel::compiler
