#include "core/task/reading/neighbours.h"

#include <nlohmann/json.hpp>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/domain/json.h"
#include "core/task/python_environment.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostModules = 200;
constexpr Seconds kTimeLimit{120};

/// Spares most tasks the start of Python.
bool may_import_from(const fs::path& folder, std::string_view text) {
    if (contains(text, "import_module") || contains(text, "__import__")) return true;
    for (const auto line : split(text, '\n')) {
        if (!contains(line, "import")) continue;
        if (line.ends_with('\\')) return true;
        for (std::size_t at = 0; at < line.size(); ++at) {
            const auto word = line.substr(at, line.find_first_of(" \t.,;:#()/", at) - at);
            at += word.size();
            std::error_code ignored;
            if (!word.empty() && (fs::exists((folder / word).concat(".py"), ignored) ||
                                  fs::is_directory(folder / word, ignored)))
                return true;
        }
    }
    return false;
}

}  // namespace

Modules used_modules(const TaskSource& task, const fs::path& folder) {
    if (!may_import_from(folder, task.text)) return {};
    return cut_modules(task, [&](const std::string& path) -> std::optional<std::string> {
        if (std::error_code ignored; !fs::is_regular_file(folder / path, ignored)) return std::nullopt;
        return read_text_file(folder / path);
    });
}

/// Our own script, which only parses, so it runs unconfined.
Modules cut_modules(const TaskSource& task,
                    const std::function<std::optional<std::string>(const std::string&)>& read) {
    const auto interpreter = PythonEnvironment::chosen_interpreter();
    if (!fs::exists(interpreter))
        throw EnvironmentError("{} does not exist, and reading the modules beside a task takes Python",
                               interpreter.string());
    Process process({{interpreter, "-BESm", "evokernel_cut"}, whole_environment(), paths::shared("python")},
                    {});
    process.send_line(dump({{"file", task.name + ".py"}, {"text", task.text}}));
    std::size_t count = 0;
    while (const auto line = process.read_line(kTimeLimit)) {
        const auto message = Json::parse(*line);
        if (message.contains("modules")) return message["modules"];
        if (message.contains("error")) throw InputError("{}", message.value("error", ""));
        const auto text = read(message.at("read"));
        if (text && ++count > kMostModules)
            throw InputError("{}.py: it imports over {} modules from its folder", task.name, kMostModules);
        process.send_line(dump(text ? Json(*text) : Json()));
    }
    if (process.timed_out())
        throw InputError("{}.py: reading the modules beside it took over {:.0f} s", task.name,
                         kTimeLimit.count());
    process.wait(Seconds(1));
    throw EnvironmentError("{} could not read the modules beside {}.py:\n{}", interpreter.string(), task.name,
                           process.output());
}

}  // namespace evokernel
