#pragma once

#include "core/generate/generator.h"

namespace evokernel {

struct PromptOptions {
    std::int64_t tokens = 0;  ///< the most that the prompt may have
    bool as_project = false;  ///< a whole operator project rather than a native file
};

/// The question for one attempt. Items go in while they fit, in their order, and `used` names those that did.
/// Fails if the task and its start point alone are too long.
tl::expected<Proposal, std::string> write_prompt(const Context& context, const PromptOptions& options);

}  // namespace evokernel
