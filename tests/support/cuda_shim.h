#pragma once

#include <string>

#include "core/domain/candidate.h"
#include "core/domain/problem.h"

// Runs CUDA kernels as `cpu` candidates, on the shim in the folder of this name.
namespace evokernel::testing {

/// The built-in generator's CUDA for a problem of any target. With few multiprocessors, a small task is
/// scheduled as a large one would be on a real GPU.
std::string cuda_source_for(const Problem& problem, const Schedule& schedule, int multiprocessors = 2);

/// A `cpu` candidate that does what the CUDA candidate would.
std::string on_cuda_shim(std::string source);

}  // namespace evokernel::testing
