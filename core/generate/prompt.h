#pragma once

#include "core/generate/focus.h"
#include "core/generate/terms.h"

namespace evokernel {

struct PromptOptions {
    std::int64_t tokens = 0;  ///< the most that the prompt may have
    Ways ways;
    ScheduleSpace* space = nullptr;       ///< null unless steps are among the ways
    std::vector<PartStanding> standings;  ///< of the start point's parts, if it has any
};

/// The question for one attempt. Items go in while they fit, and `used` names those that did. Fails if the
/// task and its start point alone are too long.
tl::expected<Proposal, std::string> write_prompt(const Context& context, const PromptOptions& options);

/// The stages of one part of a schedule, or of all, and its steps with every choice spelled out. Throws
/// compiler::Unsupported.
std::string shown_schedule(const compiler::Compiler& compiler, const Schedule& schedule,
                           const std::string& part = "");

}  // namespace evokernel
