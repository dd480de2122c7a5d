#pragma once

#include "core/backend/target.h"
#include "core/backend/tools.h"

namespace evokernel {

/// Compiles candidates in the sandbox. A failure is the compiler's own message.
class Toolchain {
public:
    Toolchain(const Sandbox& sandbox, std::stop_token stop);

    /// A shared library, cached by content: the file that is checked is the file that is timed.
    tl::expected<fs::path, std::string> build(const Problem& problem, const std::string& source) const;

    /// The source after macro expansion, with line markers.
    tl::expected<std::string, std::string> preprocess(const Problem& problem,
                                                      const std::string& source) const;

    /// What the device's own compiler would refuse in a source that builds; or why that could not be checked.
    tl::expected<std::vector<Finding>, std::string> refused_on_device(const Problem& problem,
                                                                      const std::string& source) const;

    const Tools& tools() const { return tools_; }

private:
    tl::expected<TemporaryFolder, std::string> compile(const Problem& problem, const std::string& cpp,
                                                       const Words& last_flags) const;

    Tools tools_;
    FolderCache builds_;
};

}  // namespace evokernel
