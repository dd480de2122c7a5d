#pragma once

#include "core/compiler/loops/tiling.h"

namespace evokernel::compiler::cpu {

/// As `Dialect::tilings`.
std::vector<Tiling> tilings(const Site& site, const Tiling& asked, bool all);

/// A tile for the registers, and a block for the second-level cache, of which `cores` take one each. None if
/// the nest is no product.
std::vector<Tiling> product_tilings(const Site& site, const Tiling& asked, int cores, bool all);

/// How many terms each step along a product's first axis of depth has.
Size taps_of(const Stage& stage);

/// How many floats a packed operand has room for, in each of its batches.
std::int64_t packed_batch_floats(const Nest& nest, const Contraction& product);

/// What a product's epilogue reads from memory, and what it writes there, last.
std::vector<Access> epilogue_accesses(const Site& site);

/// Whether a product's results are contiguous from row to row.
bool is_turned(const Site& site, const Contraction& product);

/// What to prefetch for each vector of `stage`, where a tile is no product.
std::vector<Access> worth_prefetching(const Site& site, const Tiling& tiling, const Stage& stage);

/// Whether vectors along `lane_axis` may be stored past the cache.
bool may_bypass_cache(const Plan& plan, const Access& store, std::size_t lane_axis);

/// The iterations of its largest stage. Below `kLeastParallelWork`, waking the threads takes longer.
Size work_of(const Nest& nest);
constexpr std::int64_t kLeastParallelWork = 16384;

}  // namespace evokernel::compiler::cpu
