#pragma once

#include "core/backend/ascend/emulator/library/tiles.h"

namespace evokernel_emu::library {

/// Whether a call's result may take the place of its source.
enum class InPlace : std::uint8_t {
    Allowed,
    Risky,  ///< the reference forbids it, yet kernels that do it pass on hardware
    Wrong,  ///< the call has no work space, and reads the source after it has written the result
};

struct FunctionFacts {
    const char* name;
    Cost cost;
    bool needs_work;
    InPlace in_place;
    float (*compute)(float first, float second, float parameter);
};

FunctionFacts facts_of(Function function);

}  // namespace evokernel_emu::library
