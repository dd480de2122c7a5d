#pragma once

#include "core/compiler/ir/nest.h"
#include "core/domain/candidate.h"

namespace evokernel::compiler {

/// A part, within a plan.
struct PlannedPart : Part {
    const Body* body = nullptr;
    std::vector<std::size_t> nests;         ///< positions in the plan
    std::vector<std::size_t> preparations;  ///< of the prepared nests that those need, which parts may share
    std::vector<std::string> names;         ///< that its key leaves out, in the order of their first use
};

/// Cuts the nests into parts wherever PyTorch has all that passes between them, and sets each nest's `part`.
std::vector<PlannedPart> form_parts(Plan& plan, const std::vector<Body>& bodies);

/// Lists each part's nests anew, by their `part`.
void list_nests(const Plan& plan, std::vector<PlannedPart>& parts);

/// The names of the loops that are round a whole nest, outermost first.
std::vector<std::string> loops_round(const Nest& nest);

}  // namespace evokernel::compiler
