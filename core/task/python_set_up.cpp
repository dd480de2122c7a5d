#include "core/task/python_set_up.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/execute/programs.h"
#include "core/task/python_environment.h"

namespace evokernel {

bool needs_python_set_up(const std::stop_token& stop) {
    if (!environment_variable("EVOKERNEL_PYTHON").empty()) return false;
    try {
        PythonEnvironment::find(stop);
        return false;
    } catch (const EnvironmentError&) {
        return true;
    }
}

std::string python_set_up_offer() {
    return fmt::format(
        "EvoKernel checks kernels against PyTorch, and has found none that will do. It can install its own, "
        "and a small "
        "embedding model, in {}. That takes a few minutes and 1 to 6 GB. Install them now?",
        paths::user_data().string());
}

void set_up_python() {
    auto command = trusted_command(
        {"bash", paths::shared("python.sh"), paths::shared("embedder"), PythonEnvironment::probe_script()});
    command.directory = ".";
    if (run_on_terminal(command) != 0)
        throw EnvironmentError("the set-up did not finish; `evokernel setup` goes on from where it stopped");
}

}  // namespace evokernel
