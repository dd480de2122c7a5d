#pragma once

#include "core/backend/ascend/dialect/kernel.h"

namespace evokernel::compiler::ascend {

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

/// Why `stage` should not go to the cube, even once its operands are matrices; empty if it should.
std::string_view why_not_on_cube(const Stage& stage);
inline bool suits_cube(const Stage& stage) { return why_not_on_cube(stage).empty(); }

/// Whether `access` runs along one of the two axes, in lines that do not overlap.
bool is_matrix(const Access& access, const Size& first_extent, std::size_t first, const Size& second_extent,
               std::size_t second);

std::optional<CubeProduct> as_cube_product(const Plan& plan, const Nest& nest);

/// Gives a product that suits the cube a nest of its own, and copies its operands into matrices where they
/// are not. For a convolution, that is im2col. No nests if it is as Matmul needs it.
std::vector<Nest> with_matrices_packed(Plan& plan, const Nest& nest, bool shifts_taps);

}  // namespace evokernel::compiler::ascend
