#pragma once

#include <map>
#include <string>

namespace evokernel {

/// A native Ascend file without its host code, and with each kernel as a function that another can call.
struct CallableKernels {
    explicit CallableKernels(const std::string& written);

    std::string source;
    std::map<std::string, std::string> kernel_types;  ///< each kernel's KERNEL_TYPE_*, by its name
};

}  // namespace evokernel
