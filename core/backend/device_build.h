#pragma once

#include "core/backend/accelerator.h"
#include "core/backend/target.h"

// Building a native candidate with a vendor's compiler. A failure is that compiler's message. These throw
// Unavailable if it is missing, and EnvironmentError if it fails whatever it is given.
namespace evokernel {

/// A new folder with `source` and the problem's task.h, for any compiler to run in.
TemporaryFolder candidate_folder(const Problem& problem, const std::string& source);

Toolkit toolkit_for(const Target& target);

/// A shared library, cached by content.
tl::expected<fs::path, std::string> build_for_device(const Tools& tools, const Problem& problem,
                                                     const std::string& source);

/// The folder in which the vendor's compiler has run with `flags`.
tl::expected<TemporaryFolder, std::string> compile_for_device(const Tools& tools, const Problem& problem,
                                                              const std::string& source, const Words& flags);

/// This machine's device, or else the one that the problem was loaded on.
Hardware device_for(const Tools& tools, const Problem& problem);

}  // namespace evokernel
