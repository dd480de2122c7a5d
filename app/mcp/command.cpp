#include "app/cli/command.h"

#include "app/mcp/server.h"
#include "app/mcp/tools.h"

namespace evokernel::mcp {
namespace {

constexpr auto kInstructions =
    "EvoKernel turns a PyTorch operator into a verified, fast kernel. Call open_task, and run_search to have "
    "the "
    "compiler do what it can. Then repeat get_prompt, try_kernel and submit_kernel to beat that. Each prompt "
    "has "
    "the contract, what memory has learned, and the part with most to gain. End with export_kernel.";

cli::ExitStatus serve(const cli::Arguments& arguments) {
    Session reading(arguments);
    Session working(arguments);
    auto tools = task_tools(working);
    std::ranges::move(kernel_tools(working), std::back_inserter(tools));
    std::ranges::move(reading_tools(reading), std::back_inserter(tools));

    Lane readers;
    Lane workers;
    Server(kInstructions, std::move(tools), readers, workers).serve(arguments.stop);
    readers.add([&] { reading.close(); });
    workers.add([&] { working.close(); });
    return cli::ExitStatus::Done;
}

}  // namespace
}  // namespace evokernel::mcp

void evokernel::cli::declare_mcp(Command& program) {
    program
        .add("mcp", "Serve tasks, retrieval, verification and history to a coding agent, over stdio",
             mcp::serve)
        .answer_flag()
        .review_flags()
        .problem_flags()
        .check_flags()
        .host_flags();
}
