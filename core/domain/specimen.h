#pragma once

#include "core/domain/problem.h"
#include "core/domain/source.h"
#include "core/domain/verdict.h"

namespace evokernel {

/// A kernel to look into, and the inputs to run it on.
struct Specimen {
    Problem problem;
    Source source;
    Sizes sizes;        ///< the varying ones; the greatest if there are none here
    std::string trial;  ///< the first, if it has none of that name
    CheckSettings settings;
};

}  // namespace evokernel
