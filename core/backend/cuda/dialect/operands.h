#pragma once

#include "core/compiler/ir/chain.h"
#include "core/compiler/loops/tiling.h"

namespace evokernel::compiler::cuda {

/// One side of a product, as a block loads it. Axes that run on from each other are merged.
struct Operand {
    enum class Kind { Plain, Padded, Computed };

    Kind kind = Kind::Plain;
    Expr value = 0.0;
    Access access;  ///< that is its value, or the largest load in that
    Extents extents;
    Axes lines;
    Axes depth;
    bool along_depth = false;  ///< neighbouring threads load along its depth, and not its lines
    std::int64_t width = 1;    ///< that one of them can load at once

    Size line_count() const { return element_count(pick(extents, lines)); }
    Size term_count() const { return element_count(pick(extents, depth)); }
};

/// A product's left and right.
std::vector<Operand> operands_of(const Plan& plan, const Nest& nest, const Contraction& product);

/// Both of the first product's, and the second's right, over all the pieces.
std::vector<Operand> operands_of(const Plan& plan, const Nest& nest, const Chain& chain);

/// Those of `batch` along which an operand's matrices differ.
Axes planes_of(const Operand& operand, const Axes& batch);

/// Whether a bulk copy can bring tiles of it to tensor cores that multiply in `type`.
bool is_bulk_matrix(const Plan& plan, const Operand& operand, const Axes& batch, DType type);

/// As in operand_types.h, for tensor cores.
DType multiplied_in(const Plan& plan, const std::vector<Operand>& operands);
void narrow_temporaries(Plan& plan, const std::vector<Operand>& operands);

/// Merges each of `axes` into the next where all of `stages` run on, which spares divisions and allows wider
/// accesses. A merged axis stays, with a length of one.
void merge_runs(std::vector<Stage>& stages, Extents& extents, const Axes& axes);

}  // namespace evokernel::compiler::cuda
