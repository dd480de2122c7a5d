#pragma once

#include "core/backend/ascend/dialect/layout.h"

namespace evokernel::compiler::ascend {

constexpr std::int64_t kLargestTile = 255L * 64;  // a call has at most 255 repeats
constexpr std::int64_t kSpareBytes = 1024;        // of the unified buffer

/// As `Dialect::tilings`.
std::vector<Tiling> tilings(const Site& site, const Tiling& asked, bool all);

/// None if Matmul cannot run the nest as it is.
std::vector<Tiling> cube_tilings(const Site& site, const Tiling& asked, bool all);

/// The same, for the cube's own instructions.
std::vector<Tiling> fractal_tilings(const Site& site, const Tiling& asked, bool all);

inline std::int64_t cores_asked(const Tiling& asked, std::int64_t most) {
    return asked.bind == Wish::No ? 1 : asked.sharers != 0 ? std::min(asked.sharers, most) : most;
}

/// The tensors that pass through this nest and no other, where they are too large for L2 to help.
std::set<BufferId> passing_once(const Site& site);

/// What a tiling for the vector cores needs of the unified buffer, whatever its sizes.
Room room_for(const Site& site, const Tiling& tiling);

}  // namespace evokernel::compiler::ascend
