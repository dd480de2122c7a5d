#pragma once

#include <map>
#include <string>

namespace evokernel {

/// A native Ascend file without its host code, and with each kernel as a function that another can call.
struct CallableKernels {
    explicit CallableKernels(const std::string& written);

    std::string source;
    std::map<std::string, std::string> kernel_types;  ///< each kernel's KERNEL_TYPE_*, by its name
    /// The first line of each kernel that says nothing of its type, and that the emulator does not run as
    /// mixed.
    std::map<std::string, int> untyped;
};

}  // namespace evokernel
