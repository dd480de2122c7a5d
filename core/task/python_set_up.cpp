#include "core/task/python_set_up.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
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
        "EvoKernel checks kernels against PyTorch, and has found none. It can install its own, and a small "
        "embedding model, in {}. That takes a few minutes and 1 to 6 GB. Install them now?",
        paths::user_data().string());
}

void set_up_python() {
    // Not a Process: pip's progress belongs on the user's terminal, and Ctrl+C must reach it.
    std::string shell = "bash";
    std::string script = paths::shared("python.sh");
    std::string worker = paths::shared("embedder");
    const std::array<char*, 4> words{shell.data(), script.data(), worker.data(), nullptr};
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (failure != 0) {
        errno = failure;
        throw_system_error("start bash");
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status != 0)
        throw EnvironmentError("the set-up did not finish; `evokernel setup` goes on from where it stopped");
}

}  // namespace evokernel
