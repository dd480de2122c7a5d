#pragma once

#include <map>

#include "core/compiler/passes/stream/region.h"

namespace evokernel::compiler::streaming {

/// What takes the place of a region's stages in one of its nests. Those in the loop are still over all terms.
struct Rewritten {
    std::vector<Stage> starts;
    std::vector<Stage> loop;
    std::vector<Stage> carries;
    std::vector<Stage> results;
};

/// Rewrites each reduction as an accumulator, by nest. Where its terms depend on an earlier one, it uses that
/// one's value so far, and is corrected when that changes. Adds buffers to `plan`. Throws Obstacle.
std::map<std::size_t, Rewritten> with_accumulators(Plan& plan, const Region& region, const Stream& stream);

}  // namespace evokernel::compiler::streaming
