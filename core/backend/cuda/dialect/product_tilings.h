#pragma once

#include "core/backend/cuda/dialect/operands.h"

namespace evokernel::compiler::cuda {

/// For a nest that starts with `product`, or is a chain: the tilings that do what is `asked`, best first.
std::vector<Tiling> product_tilings(const Site& site, const Tiling& asked, const Contraction& product);
std::vector<Tiling> chain_tilings(const Site& site, const Tiling& asked);

/// Blocks that start early may be spread unevenly, which costs long ones more than their start saves.
bool has_long_blocks(const Site& site, const Tiling& tiling);

/// What follows from the tiling of a product or a chain.
struct BlockShape {
    DType type = DType::Float32;  ///< of the operands, in shared memory
    std::int64_t stages = 1;      ///< the tiles of each that it has room for
    std::int64_t cluster = 1;     ///< the blocks that share a product's depth
    std::int64_t warps_down = 1;
    std::int64_t warps_across = 1;
    std::int64_t depth = 0;    ///< of a tile
    std::int64_t columns = 0;  ///< likewise
};
BlockShape block_shape(const Site& site, const Tiling& tiling, const std::vector<Operand>& operands);

}  // namespace evokernel::compiler::cuda
