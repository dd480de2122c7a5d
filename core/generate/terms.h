#pragma once

#include "core/generate/generator.h"

// The parts of a prompt that stay the same from attempt to attempt.
namespace evokernel {

/// The ways in which a model may answer one question.
struct Ways {
    bool steps = false;
    bool bodies = false;
    bool source = false;
    bool as_project = false;
    int tool_calls = 0;
    bool has_own_calls = false;
};

/// The contract, how to answer and how to call tools. It says nothing of the task, so that a provider can
/// keep it in its cache for a whole run.
std::string system_text(const Context& context, const Ways& ways);

/// The task, its tensors, and the terms that are for it alone.
std::string task_text(const Context& context, const Ways& ways);

/// The user's own kernel, if the answer will be a change of it: they are both projects, or neither is.
const Attempt* own_kernel(const Context& context, bool as_project);

/// The tools that a model may call.
std::vector<ToolSpec> model_tools();

/// The words of the steps that a target's compiler takes.
std::vector<std::string> steps_for(const Problem& problem);

}  // namespace evokernel
