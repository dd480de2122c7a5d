#pragma once

#include <string>
#include <vector>

#include "core/compiler/dialect.h"
#include "core/domain/problem.h"

namespace evokernel::compiler {

/// One problem's graph, lowered, from which a kernel can be written under any schedule.
class Compiler {
public:
    /// Throws Unsupported, naming what it cannot lower.
    Compiler(Problem problem, Hardware hardware, Dialect dialect);

    /// Throws Unsupported for a knob that does not exist.
    Source source_for(const Schedule& schedule) const;

    /// Words for what the program is made of, which recipes name as their preconditions.
    const std::vector<std::string>& traits() const { return traits_; }

private:
    const Plan& plan_for(const Structure& structure) const;

    Problem problem_;
    Hardware hardware_;
    Dialect dialect_;
    std::vector<std::string> traits_;
    mutable std::map<Structure, Plan> plans_;  ///< many schedules share one
};

}  // namespace evokernel::compiler
