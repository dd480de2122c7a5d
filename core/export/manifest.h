#pragma once

#include "core/domain/json.h"
#include "core/export/export.h"

namespace evokernel {

constexpr auto kManifestFile = "kernel.json";

/// How a kernel is built and reached on the machine that it lands on.
struct Destination {
    std::string device_type;  ///< as PyTorch names it
    std::string compiler;
    std::string variable;  ///< in which the user may name another compiler
    std::vector<std::string> flags;
    std::vector<std::string> library_flags;  ///< for a shared library
};

Destination destination_of(const Problem& problem);

/// A name for Python and CMake: "softmax_kernel".
std::string package_name(const Problem& problem);

/// Where the kernel came from, and all that is needed to build and call it.
Json manifest(const ExportedKernel& kernel, ExportForm form);

}  // namespace evokernel
