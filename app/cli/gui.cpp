#include <unistd.h>

#include <csignal>

#include "app/cli/command.h"
#include "core/base/paths.h"
#include "core/service/roles.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

ExitStatus gui(const Arguments& arguments) {
    arguments.check_own_work(arguments.tasks.size());
    const auto program = paths::program("evokernel-workbench");
    if (!fs::exists(program))
        throw EnvironmentError("this build has no window: {} is missing", program.string());
    if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr &&
        std::getenv("QT_QPA_PLATFORM") == nullptr) {
        throw EnvironmentError(
            "there is no display to open a window on; `evokernel run` works in the terminal");
    }
    roles_from(arguments.engine);  // a wrong name is better heard of here than in the window
    for (const auto& task : arguments.tasks) find_task_files(task);

    std::string name = program;
    arguments.words[0] = name.data();
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    execv(program.c_str(), arguments.words);
    throw_system_error("start " + program.string());
}

}  // namespace

void declare_gui(Command& program) { program.add_gui(gui); }

}  // namespace evokernel::cli
