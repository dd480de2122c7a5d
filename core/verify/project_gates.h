#pragma once

#include "core/backend/ascend/project/builder.h"
#include "core/task/oracle.h"

namespace evokernel {

/// Takes an operator project through building and the anti-hacking rules, to a library like a native
/// candidate's. Throws BuildFailure, Cheating, Rejection or NotEmulated.
class ProjectGates {
public:
    /// Builds the host code, the kernels and the binding. `dtype` is a guess at which of its types will be
    /// used.
    ProjectGates(const Tools& tools, const Target& target, ProjectFiles files, DType dtype, Verdict& verdict);

    /// Calls it as its model and binding, or else its definition, say.
    fs::path library_for(const Problem& problem, Oracle& oracle);

private:
    void add_warning(const std::string& warning);
    void check_rules(const KernelChoice& choice);

    const Tools& tools_;
    const Target& target_;
    Verdict& verdict_;
    ProjectLayout layout_;
    ProjectBuilder builder_;
    fs::path binding_;
};

}  // namespace evokernel
