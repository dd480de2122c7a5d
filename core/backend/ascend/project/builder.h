#pragma once

#include <functional>

#include "core/backend/ascend/project/launcher.h"
#include "core/backend/ascend/project/layout.h"
#include "core/backend/failures.h"
#include "core/backend/target.h"
#include "core/backend/tools.h"

namespace evokernel {

/// A kernel's object file, and what the anti-hacking rules must read.
struct BuiltKernel {
    fs::path object;
    ProjectFiles sources;  ///< the project's files that went into it
    Words headers;         ///< all that the compiler read
    std::string warning;
};

/// Builds the parts of one project in the sandbox, each cached by content. All of it throws BuildFailure.
class ProjectBuilder {
public:
    /// Builds and loads the host code, as the real tools do first.
    ProjectBuilder(const Tools& tools, const Target& target, const ProjectLayout& layout, std::string family);

    const fs::path& host_library() const { return host_library_; }
    const HostDescription& host() const { return host_; }

    BuiltKernel kernel(const KernelChoice& choice) const;

    /// The kernel after macro expansion, with line markers.
    std::string expanded_kernel(const KernelChoice& choice) const;

    fs::path binding() const;

    /// A library like a native candidate's.
    fs::path link(const Launcher& launcher, const std::string& constants) const;

private:
    /// The folder in which `make` has built something from `files`, now or before.
    fs::path cached(const ProjectFiles& files, std::string_view identity,
                    const std::function<void(const fs::path&)>& make) const;
    fs::path build_host() const;
    Words prepare_kernel(const fs::path& folder, const KernelChoice& choice) const;
    void build_kernel(const fs::path& folder, const Words& options) const;

    const Tools& tools_;
    const Target& target_;
    const ProjectLayout& layout_;
    std::string family_;
    FolderCache builds_;
    fs::path host_library_;
    HostDescription host_;
};

}  // namespace evokernel
