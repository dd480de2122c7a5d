#pragma once

#include "core/generate/generator.h"
#include "core/memory/memory.h"
#include "core/search/known_times.h"

namespace evokernel {

/// What a choice among recipes goes by.
struct Weighing {
    RecipeUser& generator;
    const Memory& memory;
    const ContextValues& values;
    const KnownTimes& times;
    double gap = 0;  ///< the log speed-up that it takes to catch up with the best kernel

    std::size_t most = 0;

    /// The promise that the first recipe needs. Without one, as in a draft, only safe ones are taken.
    std::optional<double> least_promise;
};

/// Values each recipe that competes in `pool` by what it would do to each part. Takes the most promising, and
/// then any that are likely to gain on top of it, and adds them to `context`. Gives the most promise that
/// any had at first, taken or not. Throws compiler::Unsupported.
std::optional<double> choose_recipes(const Weighing& weighing, std::vector<PoolEntry>& pool,
                                     Context& context);

}  // namespace evokernel
