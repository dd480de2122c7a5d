#pragma once

#include "core/domain/json.h"
#include "core/package/exported_kernel.h"

namespace evokernel {

constexpr auto kManifestFile = "kernel.json";

/// "softmax_kernel". Other tasks may have it too.
std::string short_name(const Problem& problem);

/// "softmax_kernel_1a2b3c4d", which is the problem's own. A better kernel's package replaces this one.
std::string package_name(const Problem& problem);

/// Likewise for C and CMake, but the kernel's own.
std::string library_name(const ExportedKernel& kernel);

std::string kernel_identity(const std::string& source, const std::string& header);

/// Where in the package the kernel for evaluation is; empty if it is the first kernel.
std::string evaluation_folder(const ExportedKernel& kernel);

/// `name`, if it is that of a file inside an export. Throws InputError, since a workspace may come from
/// anyone.
std::string checked_name(const std::string& name);

/// Where the kernel came from, and all that is needed to build and call it.
Json manifest(const ExportedKernel& kernel, ExportForm form);

}  // namespace evokernel
