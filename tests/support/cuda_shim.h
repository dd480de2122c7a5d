#pragma once

#include <string>

#include "core/compiler/compiler.h"

// Runs CUDA kernels as `cpu` candidates, on the shim in the folder of this name.
namespace evokernel::testing {

/// Writes CUDA for a problem of any target. It has two multiprocessors, so that a small task is scheduled as
/// a large one would be on a real GPU.
compiler::Compiler cuda_compiler_for(const Problem& problem);

inline std::string cuda_source_for(const Problem& problem, const Schedule& schedule) {
    return cuda_compiler_for(problem).source_for(schedule).text();
}

/// A `cpu` candidate that does what the CUDA candidate would.
std::string on_cuda_shim(std::string source);

}  // namespace evokernel::testing
