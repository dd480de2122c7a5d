#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/base/files.h"

namespace evokernel {

/// A Python that has PyTorch, and the folders that a sandbox must show for it to run.
struct PythonEnvironment {
    fs::path interpreter;
    std::vector<fs::path> packages;  ///< its module search path
    std::vector<fs::path> prefixes;
    std::vector<fs::path> libraries;  ///< its LD_LIBRARY_PATH, by which a cluster's modules supply them
    std::string torch_version;
    std::string version;  ///< changes with that of Python, PyTorch or NumPy

    /// EVOKERNEL_PYTHON, else the private environment of `evokernel setup`, else `python3`.
    static PythonEnvironment find(const std::stop_token& stop);

    /// The same interpreter, whether or not it has PyTorch.
    static fs::path chosen_interpreter();

    /// What asks a Python about itself, and refuses one that is too old.
    static fs::path probe_script();
};

}  // namespace evokernel
