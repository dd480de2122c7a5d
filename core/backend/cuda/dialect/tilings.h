#pragma once

#include "core/compiler/loops/tiling.h"

namespace evokernel::compiler::cuda {

constexpr std::int64_t kWarp = 32;

/// Memory is fetched in sectors of this many floats.
constexpr std::int64_t kSector = 8;

/// As `Dialect::tilings`. In one that is no product and does not transpose, `sharers` threads make a team
/// that shares a row. Neighbouring threads, and a thread's lanes, lie along the tiling's `lanes`.
std::vector<Tiling> tilings(const Site& site, const Tiling& asked, bool all);

/// The product that a nest starts with, if it is large enough for tiles.
std::optional<Contraction> tiled_product(const Nest& nest);

/// Whether its launch may begin while the one before it runs.
bool starts_early(const Site& site, const Tiling& tiling);

/// The small inputs that could be on their way while a launch waits, or does its first stage.
std::vector<BufferId> worth_prefetching(const Site& site, const Tiling& tiling);

/// As in sm_80.
std::int64_t capability_of(const Hardware& hardware);
constexpr std::int64_t kAmpere = 80;
constexpr std::int64_t kHopper = 90;

/// The most lanes along `axis`, up to 16 bytes, with which every contiguous one of `accesses` is aligned.
/// Nothing if none is contiguous.
std::optional<std::int64_t> aligned_width(const Plan& plan, const std::vector<Access>& accesses,
                                          std::size_t axis, const Size& extent);
bool moves_as_vector(const Access& access, std::size_t axis, std::int64_t width);

/// A contiguous row, as an access whose strides are the rows', and then its length.
std::optional<Access> row_of(const Nest& nest, const Stage& stage, Access access);

/// The rows that several stages walk alike, so that each thread of a `team` can keep its share in registers.
std::vector<Access> rows_worth_keeping(const Nest& nest, std::int64_t team);

}  // namespace evokernel::compiler::cuda
