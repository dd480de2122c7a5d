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

/// Which of a convolution's taps are a shift of its image's matrix, and no part of a copy of it.
enum class Shift { None, Outermost, All };

/// Adds to `nests` those that copy what is no matrix of that `type`, and one that multiplies. Returns the map
/// that takes the sums to their place, if the cube cannot put them there.
std::optional<Stage> pack_matrices(Plan& plan, std::vector<Nest>& nests, const Stage& product, DType type,
                                   Shift shift);

/// The nests for what follows `nest`'s product. Where they can, they read the sums where the cube left them.
std::vector<Nest> epilogue_of(Plan& plan, const Nest& nest, const std::optional<Stage>& unpacking);

/// Gives a product that suits the cube a nest of its own, and copies its operands into matrices where they
/// are not. For a convolution, that is im2col. No nests if it is as Matmul needs it.
std::vector<Nest> with_matrices_packed(Plan& plan, const Nest& nest, bool shifts_taps);

}  // namespace evokernel::compiler::ascend
