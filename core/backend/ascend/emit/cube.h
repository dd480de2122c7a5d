#pragma once

#include "core/backend/ascend/emit/kernel.h"

namespace evokernel::compiler {

/// A nest that Matmul can run: matrices over three of its product's axes. Its other axes are loops.
struct CubeProduct {
    Access left;
    Access right;
    Access result;
    std::optional<Access> bias;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t depth = 0;
};

/// Whether `step` is a contraction that should go to the cube, once its operands are matrices.
bool suits_cube(const Step& step, const Knobs& knobs);

/// Whether `access` runs along one of the two axes, in lines that do not overlap.
bool is_matrix(const Access& access, const Size& first_extent, std::size_t first, const Size& second_extent,
               std::size_t second);

std::optional<CubeProduct> as_cube_product(const Plan& plan, const Nest& nest, const Knobs& knobs);

/// Gives each product that suits the cube a nest of its own, and copies its operands into matrices where they
/// are not. For a convolution, that is im2col.
Plan with_matrices_packed(const Plan& plan, const Knobs& knobs);

AscendKernel cube_kernel(const Plan& plan, const Nest& nest, const CubeProduct& product, std::int64_t cores,
                         Arithmetic& arithmetic);

}  // namespace evokernel::compiler
