#pragma once

#include <stop_token>
#include <vector>

#include "core/base/files.h"

namespace evokernel {

/// A Python that has PyTorch, and the folders that a sandbox must show for it to run.
struct PythonEnvironment {
    fs::path interpreter;
    std::vector<fs::path> packages;  ///< its module search path
    std::vector<fs::path> prefixes;

    /// EVOKERNEL_PYTHON, else the private environment of `evokernel setup`, else `python3`.
    static PythonEnvironment find(const std::stop_token& stop);
};

}  // namespace evokernel
