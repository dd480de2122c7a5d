#pragma once

#include "core/compiler/ir/nest.h"

namespace evokernel::compiler {

/// The two products of a nest that is a chain. The first makes each piece's terms, and the second sums over
/// them. In both, `right` owns the stage's first own axis.
struct Chain {
    const Stage* first = nullptr;
    const Stage* second = nullptr;
    Contraction front;
    Contraction back;
    Axes batch;  ///< of the nest's rows: those along which either `right` varies
    Axes rows;   ///< the others
};

/// Nothing unless it has two such products, and rows that share their operands.
std::optional<Chain> as_chain(const Nest& nest);

/// What a stage of a chain gives for each row.
enum class Yield { One, Terms, Columns };
Yield yield_of(const Nest& nest, const Stage& stage);

}  // namespace evokernel::compiler
