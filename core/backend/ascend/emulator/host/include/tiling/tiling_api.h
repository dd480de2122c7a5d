#pragma once

// The host's side of the high-level calls.

#include "tiling/matmul_tiling.h"
#include "tiling/vector_tiling.h"
#include "tiling/work_sizes.h"
