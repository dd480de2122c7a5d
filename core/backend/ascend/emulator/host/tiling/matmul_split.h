#pragma once

#include <optional>

#include "tiling/matmul_tiling.h"

namespace evokernel_host {

/// Shares a product among the cores and cuts each share into base blocks, within the documented limits. The
/// real search is not published, so its choices may differ. Nothing if the request cannot be met.
std::optional<AscendC::tiling::TCubeTiling> split_product(MatmulRequest request);

}  // namespace evokernel_host
