#pragma once

#include "core/compiler/schedule/parts.h"
#include "core/compiler/schedule/tiling_steps.h"
#include "core/domain/problem.h"

namespace evokernel::compiler {

/// What a kernel is written for.
struct Setting {
    Problem problem;
    Hardware hardware;
    Dialect dialect;
};

/// A task under a schedule, with every choice made and no source yet.
struct Scheduled {
    Plan plan;
    std::vector<PlannedPart> parts;
    std::vector<Tiling> tilings;             ///< of each nest
    std::map<std::size_t, BufferId> packed;  ///< by the nests that prepack
    std::vector<Step> steps;                 ///< that give just this, with no `*` or proposal left open
    std::vector<std::pair<Step, std::string>> idle;  ///< as `Requests` has them
};

/// A task's stages as the graph gives them, but for any `layout` and `winograd`. Throws Unsupported.
Program lowered(const Setting& setting, Requests& requests);

/// Carries out the steps that rewrite stages. Throws Refusal, or Unsupported for a body.
void rewrite_stages(Program& program, const Setting& setting, const std::vector<Body>& bodies,
                    Requests& requests);

/// Carries out the rest. The result refers to `bodies`. Throws Refusal.
Scheduled scheduled(Program program, const Setting& setting, const std::vector<Body>& bodies,
                    Requests& requests, bool with_proposals);

}  // namespace evokernel::compiler
