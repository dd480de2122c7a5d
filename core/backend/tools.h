#pragma once

#include <tl/expected.hpp>

#include "core/base/folder_cache.h"
#include "core/execute/sandbox.h"

namespace evokernel {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// The GCC that builds candidates: the one in EVOKERNEL_CXX, or else the first that is new enough of the
/// system's own, Ubuntu 22.04's second, and that of a conda environment or a module.
std::string host_compiler();

/// Runs the compiler and its kin in the sandbox. A failure is the tool's own message.
class Tools {
public:
    Tools(const Sandbox& sandbox, std::stop_token stop);

    /// g++ with `options`, in `folder`, which is all that it may write. `includes` are searched for headers.
    tl::expected<void, std::string> compile(const fs::path& folder, const Words& options,
                                            const std::vector<fs::path>& includes) const;

    /// The output of a program that has failed, or nothing.
    tl::expected<void, std::string> run(const fs::path& folder, const Words& arguments,
                                        const std::vector<fs::path>& readable, const Grant& grant = {}) const;

    /// A folder for `includes` in which the header `name` says `text`, compiled once with `options`.
    fs::path precompiled(const std::string& name, const std::string& text, const Words& options,
                         const std::vector<fs::path>& includes) const;

    const Sandbox& sandbox() const { return sandbox_; }
    const std::stop_token& stop() const { return stop_; }

private:
    const Sandbox& sandbox_;
    std::stop_token stop_;
    FolderCache headers_;
};

/// Names everything besides its source that a build depends on.
std::string build_identity(const Words& options, const std::vector<fs::path>& includes);

/// Changes whenever the program or library is built again.
std::string stamp_of(const fs::path& file);

}  // namespace evokernel
