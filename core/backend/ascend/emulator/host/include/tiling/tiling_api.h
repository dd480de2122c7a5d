#pragma once

// The host's side of the high-level calls.

#include "tiling/matmul_tiling.h"
#include "tiling/vector_tiling.h"
#include "tiling/work_sizes.h"

/// Host code takes its size.
struct half {  // NOLINT(readability-identifier-naming)
    uint16_t val;
};

namespace AscendC {
constexpr int32_t BLOCK_CUBE = 16;  // NOLINT(readability-identifier-naming)
}  // namespace AscendC
