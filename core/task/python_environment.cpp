#include "core/task/python_environment.h"

#include <cstdlib>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr auto kProbe = R"(
import importlib.util, os, sys
sys.path = [path for path in sys.path if os.path.exists(path)]
version = [sys.version]
for name in ("torch", "numpy"):
    found = importlib.util.find_spec(name) or sys.exit(f"it has no {name}")
    for folder in found.submodule_search_locations or ():
        version += [open(file).read() for file in [folder + "/version.py"] if os.path.exists(file)]
prefixes = {sys.prefix, sys.base_prefix, os.path.dirname(os.path.realpath(sys.executable))}
os.write(3, "\n".join([sys.executable, ":".join(sys.path), ":".join(prefixes), ascii(version), ""]).encode())
)";

std::vector<fs::path> path_list(const std::string& text) {
    const auto parts = split(text, ':');
    return {parts.begin(), parts.end()};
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
    Command command{.arguments = {interpreter, "-c", kProbe}};
    for (char** variable = environ; *variable != nullptr; ++variable)
        command.environment.emplace_back(*variable);
    Process probe(command, stop);
    const Seconds limit(60);
    const auto executable = probe.read_line(limit);
    const auto packages = probe.read_line(limit);
    const auto prefixes = probe.read_line(limit);
    const auto version = probe.read_line(limit);
    if (probe.wait(limit) != 0 || !version) throw unusable(trim(probe.output()));
    return {*executable, path_list(*packages), path_list(*prefixes), *version};
}

}  // namespace evokernel
