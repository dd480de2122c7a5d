#pragma once

#include "app/cli/arguments.h"
#include "app/mcp/server.h"
#include "core/service/engine.h"

namespace evokernel::mcp {

/// The engine as tools, with a coding agent in the generator's place.
class KernelTools {
public:
    KernelTools(const cli::Arguments& arguments, Server& server);
    KernelTools(const KernelTools&) = delete;

private:
    const ProblemRecord& problem_in(const Json& arguments) const;
    Json standing_of(const ProblemRecord& record) const;

    Json list_tasks() const;
    Json open_task(const Json& arguments);
    Json get_prompt(const Json& arguments);
    Json submit_kernel(const Json& arguments);
    Json compare_with_pytorch(const Json& arguments);
    Json search_memory(const Json& arguments) const;
    Json get_history(const Json& arguments) const;
    Json get_attempt(const Json& arguments) const;

    const cli::Arguments& arguments_;
    Engine engine_;
    std::map<std::string, Plan> plans_;  ///< by problem: the prompt that the agent has yet to answer
};

}  // namespace evokernel::mcp
