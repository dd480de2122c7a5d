#include <poll.h>
#include <unistd.h>

#include <iostream>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/base/text.h"
#include "core/task/python_environment.h"
#include "core/task/python_set_up.h"

namespace evokernel::cli {
namespace {

ExitStatus setup(const Arguments& arguments) {
    set_up_python();
    const auto python = PythonEnvironment::find(arguments.stop).interpreter.string();
    return print_done(arguments, {{"python", python}}, "PyTorch is ready in " + python);
}

bool agrees(const std::string& question, const std::stop_token& stop) {
    std::cerr << question << " [Y/n] " << std::flush;
    for (pollfd input{.fd = STDIN_FILENO, .events = POLLIN}; poll(&input, 1, 100) <= 0;) {
        if (stop.stop_requested()) throw Cancelled();
    }
    std::string line;
    if (!std::getline(std::cin, line)) return false;
    const auto answer = lower_case(trim(line));
    return answer.empty() || answer == "y" || answer == "yes";
}

}  // namespace

void declare_setup(Command& program) {
    program.add("setup", "Install PyTorch and the embedding model for this user", setup);
}

void offer_set_up(std::string_view command, const Arguments& arguments) {
    // The workbench asks for itself.
    constexpr std::array<std::string_view, 10> kNeedPyTorch{"run",     "verify",  "inspect",    "estimate",
                                                            "extract", "promote", "experiment", "export",
                                                            "try",     "compile"};
    if (std::ranges::count(kNeedPyTorch, command) == 0 || isatty(STDIN_FILENO) == 0 ||
        isatty(STDERR_FILENO) == 0)
        return;
    if (needs_python_set_up(arguments.stop) && agrees(python_set_up_offer(), arguments.stop)) set_up_python();
}

}  // namespace evokernel::cli
