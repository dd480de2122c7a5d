#pragma once

#include "core/backend/ascend/dialect/cube_costs.h"

namespace evokernel::compiler::ascend {

/// For a chain of matrices. None if no block of it fits the vector cores.
std::vector<Tiling> chain_tilings(const Site& site, const Tiling& asked);

/// Those in which the cube makes its first and its second product, for so many rows.
std::pair<CubeBlock, CubeBlock> blocks_of_chain(const Site& site, std::int64_t rows);

/// As `Traits::chain_cycles`.
std::optional<double> chain_cycles(Plan& trial, std::size_t position, const Hardware& hardware);

}  // namespace evokernel::compiler::ascend
