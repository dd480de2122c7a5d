#pragma once

#include "core/backend/ascend/dialect/layout.h"
#include "core/compiler/ir/chain.h"

// Products as the cube's own instructions take them.
namespace evokernel::compiler::ascend {

/// An operand that runs along its side or its depth.
struct Matrix {
    Access access;
    std::size_t side = 0;
    std::size_t depth = 0;

    static std::optional<Matrix> of(const Expr& value, std::size_t side, std::size_t depth);

    bool is_along_depth() const {
        return access.strides[depth] == 1 && access.strides[side].lower_bound() > 0;
    }

    /// As resources/kernels/ascend/fractals.h has it, from the row and column in hand.
    std::string text(const Plan& plan, const Nest& nest, AscendKernel& kernel, Helpers& helpers) const;
};

/// A nest that starts with such a product. Its other stages, if it has any, are for the vector cores.
struct FractalProduct {
    Matrix left;
    Matrix right;
    Axes batch;
    Axes taps;  ///< summed over, outside the matrices' depth
    DType type = DType::Float32;
};
std::optional<FractalProduct> as_fractal_product(const Plan& plan, const Nest& nest);

/// The type in which the cube would multiply a nest's products, with `fractals`.
DType type_on_cube(const Plan& plan, const Nest& nest);

/// Gives that type to those of their operands that no other stage would notice it in.
void narrow_operands(Plan& plan, const Nest& nest);

/// The gathers of those paged operands that the cube will not read as they are, which are then paged no more.
std::vector<Nest> gathers_after_all(Plan& plan, const Nest& nest, bool uses_fractals);

/// Nests that copy what is no matrix, and then one that is a FractalProduct. Stages that cannot follow it
/// there come after.
std::vector<Nest> with_fractal_product(Plan& plan, const Nest& nest, bool shifts_taps);

/// The same for a chain, whose last stage before the second product then makes its left operand.
std::vector<Nest> with_chain_of_matrices(Plan& plan, const Nest& nest);

/// The axis of a chain's rows along which its matrices lie.
std::size_t line_axis_of(const Nest& nest, const Chain& chain);

/// Has `stages` find `buffer` in slots whose lines are `pitch` apart.
void move_to_slots(std::vector<Stage>& stages, BufferId buffer, std::size_t line_axis, std::size_t lane_axis,
                   const Size& pitch, const Size& offset);

}  // namespace evokernel::compiler::ascend
