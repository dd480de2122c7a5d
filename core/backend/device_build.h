#pragma once

#include "core/backend/accelerator.h"
#include "core/backend/target.h"

// Building a native candidate with a vendor's compiler. A failure is that compiler's message. These throw
// Unavailable if it is missing, and EnvironmentError if it fails whatever it is given.
namespace evokernel {

Toolkit toolkit_for(const Target& target);

/// For this machine's device, or else for the one that the problem was loaded on. Cached by content.
tl::expected<fs::path, std::string> build_for_device(const Tools& tools, const Problem& problem,
                                                     const std::string& source);

/// What a CUDA file leaves for the host's compiler: preprocessed, and without the bodies of device functions.
tl::expected<std::string, std::string> cuda_host_code(const Tools& tools, const Problem& problem,
                                                      const std::string& source);

}  // namespace evokernel
