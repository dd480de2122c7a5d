#pragma once

#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// A product's sizes, at their largest. Its depth is `depth` steps of `taps` terms each.
struct ProductSizes {
    std::int64_t batches = 1;
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t depth = 1;
    std::int64_t taps = 1;
};

/// A tile for the registers, and a block for the second-level cache.
struct Blocking {
    std::int64_t tile_rows = 0;
    std::int64_t tile_vectors = 0;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
};

Blocking choose_blocking(const ProductSizes& sizes, const Knobs& knobs, const Hardware& hardware, int cores);

}  // namespace evokernel::compiler
