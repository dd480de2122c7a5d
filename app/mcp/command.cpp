#include "app/cli/command.h"

#include "app/mcp/kernel_tools.h"

namespace evokernel::cli {
namespace {

ExitStatus serve(const Arguments& arguments) {
    mcp::Server server;
    mcp::KernelTools tools(arguments, server);
    server.serve(arguments.stop);
    return ExitStatus::Done;
}

}  // namespace

void declare_mcp(Command& program) {
    program
        .add("mcp", "Serve tasks, retrieval, verification and history to a coding agent, over stdio", serve)
        .answer_flag()
        .review_flags()
        .problem_flags()
        .check_flags()
        .host_flags();
}

}  // namespace evokernel::cli
