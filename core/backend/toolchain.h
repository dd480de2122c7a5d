#pragma once

#include "core/backend/accelerator.h"
#include "core/backend/target.h"

namespace evokernel {

/// Compiles candidates in the sandbox. A failure is the compiler's own message. It throws Unavailable if a
/// vendor's compiler is missing, and EnvironmentError if that fails whatever it is given.
class Toolchain {
public:
    Toolchain(const Sandbox& sandbox, std::stop_token stop) : tools_(sandbox, std::move(stop)) {}

    /// A shared library, cached by content: the file that is checked is the file that is timed. Of a kernel
    /// of parts, the host's compiler gets only those that it has not compiled before.
    tl::expected<fs::path, std::string> build(const Problem& problem, const std::string& source) const;

    /// The source after macro expansion, with line markers.
    tl::expected<std::string, std::string> preprocess(const Problem& problem,
                                                      const std::string& source) const;

    /// What the device's own compiler would refuse in a source that builds; or why that could not be checked.
    tl::expected<std::vector<Finding>, std::string> refused_on_device(const Problem& problem,
                                                                      const std::string& source) const;

    const Tools& tools() const { return tools_; }

    /// The folder in which the host's compiler, or a real device's own, has run with `last_flags`.
    tl::expected<TemporaryFolder, std::string> compile(const Problem& problem, const std::string& source,
                                                       const Words& last_flags) const;

private:
    Tools tools_;
};

/// A new folder with `source`, its helpers first, and the problem's task.h, for any compiler to run in.
TemporaryFolder candidate_folder(const Problem& problem, const std::string& source);

Toolkit toolkit_for(const Target& target);

/// This machine's device, or else the one that the problem was loaded on.
Hardware device_for(const Tools& tools, const Problem& problem);

}  // namespace evokernel
