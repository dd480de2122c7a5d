#pragma once

#include "core/domain/problem.h"

namespace evokernel {

/// A kernel to start from by hand. It builds and names every tensor, but computes nothing.
std::string skeleton_for(const Problem& problem);

}  // namespace evokernel
