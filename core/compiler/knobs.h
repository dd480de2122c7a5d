#pragma once

#include <compare>

#include "core/domain/candidate.h"

namespace evokernel::compiler {

/// The knobs that decide which steps and nests there are. docs/generator.md describes each.
struct Structure {
    std::int64_t fuse = 0;
    std::int64_t recompute = 0;
    std::int64_t split_reductions = 0;
    std::int64_t sum_first = 0;
    std::int64_t parallel = 0;

    // For cores with a cache
    std::int64_t channels_last = 0;
    std::int64_t winograd = 0;
    std::int64_t slice_percent = 0;

    auto operator<=>(const Structure&) const = default;
};

/// A schedule, read: those, and the knobs that decide how a nest is written. At zero the lowering is plain.
struct Knobs : Structure {
    std::int64_t vectorize = 0;
    std::int64_t tile_percent = 0;

    // For cores with a cache
    std::int64_t unroll = 0;
    std::int64_t stream = 0;
    std::int64_t prefetch = 0;
    std::int64_t gemm = 0;
    std::int64_t gemm_swap = 0;
    std::int64_t gemm_vectors = 0;
    std::int64_t gemm_cache_percent = 0;

    // For cores with a copy engine
    std::int64_t double_buffer = 0;
    std::int64_t keep_rows = 0;
    std::int64_t shift_taps = 0;

    // For blocks of threads
    std::int64_t block_warps = 0;
    std::int64_t gemm_tile = 0;
    std::int64_t tensor_cores = 0;
    std::int64_t shared_transpose = 0;
    std::int64_t atomics = 0;
    std::int64_t fast_math = 0;

    /// Throws Unsupported for a knob that does not exist or is out of range.
    static Knobs from(const Schedule& schedule);

    /// Every knob, at the most that it may be.
    static Schedule ranges();
};

}  // namespace evokernel::compiler
