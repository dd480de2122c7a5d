#pragma once

#include <string>

#include "core/compiler/ir/nest.h"
#include "core/compiler/knobs.h"
#include "core/domain/hardware.h"

namespace evokernel::compiler {

/// What a backend tells the compiler: how a plan is written, and which lowerings suit its device.
struct Dialect {
    std::string (*emit)(const Plan& plan, const Knobs& knobs, const Hardware& hardware) = nullptr;

    /// Its cores compute on float32 vectors from a cache, so operands are widened first and chains are
    /// sliced.
    bool works_from_cache = false;
    /// A copy engine brings tiles to its cores, and is slow for single elements.
    bool copies_tiles = false;
    bool has_quick_erf = true;
    std::int64_t elements_on_core = 32768;  ///< that a core can read again from its own memory
    int parts_per_core = 1;                 ///< that a core needs at once, to hide the latency of memory
    std::string float64_refusal;            ///< why it cannot compute in that type, if it cannot
};

}  // namespace evokernel::compiler
