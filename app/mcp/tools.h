#pragma once

#include "app/mcp/session.h"

namespace evokernel::mcp {

/// Those that look at the workspace and its memory.
std::vector<Tool> reading_tools(Session& session);

/// Those that put the agent in the generator's place.
std::vector<Tool> kernel_tools(Session& session);

/// Those that open a task, search it with the built-in generator, and export the result.
std::vector<Tool> task_tools(Session& session);

inline Parameter problem_parameter() {
    return {"problem", "string", "The id that open_task or list_tasks gave", true};
}

inline Parameter target_parameter() { return {"target", "string", "One of list_tasks' targets"}; }

Json standing_of(const ProblemRecord& record, const CheckSettings& check);

/// An attempt's `fields` without the timeline and the like, which would fill an agent's context.
Json brief_json(const ProblemRecord& record, const Attempt& attempt, Json fields);

}  // namespace evokernel::mcp
