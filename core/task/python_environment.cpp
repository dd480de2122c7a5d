#include "core/task/python_environment.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

std::vector<fs::path> path_list(const std::string& text) {
    const auto parts = split(text, ':');
    std::vector<fs::path> paths(parts.begin(), parts.end());
    std::erase_if(paths, [](const fs::path& path) { return path.is_relative(); });
    return paths;
}

}  // namespace

fs::path PythonEnvironment::chosen_interpreter() {
    auto named = environment_variable("EVOKERNEL_PYTHON");
    if (named.empty()) {
        auto own = paths::user_data() / "python/bin/python";
        if (fs::exists(own)) return own;
        named = "python3";
    }
    return contains(named, "/") ? fs::absolute(named) : paths::find_on_path(named).value_or(named);
}

fs::path PythonEnvironment::probe_script() { return paths::shared("python") / "evokernel_bridge/probe.py"; }

PythonEnvironment PythonEnvironment::find(const std::stop_token& stop) {
    const auto interpreter = chosen_interpreter();
    const auto unusable = [&](std::string_view cause) {
        return EnvironmentError(
            "{} cannot run tasks: {}. Run `evokernel setup`, or set EVOKERNEL_PYTHON to a Python with "
            "PyTorch",
            interpreter.string(), cause);
    };
    if (!fs::exists(interpreter)) throw unusable("it does not exist");

    // The user's own interpreter and our own script: it runs unconfined, so that shims and user sites
    // resolve.
    Process probe({{interpreter, "-c", read_file(probe_script())}, whole_environment()}, stop);
    const Seconds limit(60);
    const auto line = [&] { return probe.read_line(limit).value_or(""); };
    PythonEnvironment python{line(), path_list(line()), path_list(line()), path_list(line()), line(), line()};
    if (probe.wait(limit) != 0 || python.version.empty()) throw unusable(trim(probe.output()));
    return python;
}

}  // namespace evokernel
