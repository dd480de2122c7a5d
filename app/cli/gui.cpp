#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>

#include "app/cli/command.h"
#include "core/base/paths.h"
#include "core/service/roles.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

void add_task_flags(const TaskOptions& options, std::vector<std::string>& words) {
    if (options.fit) words.push_back(fmt::format("--fit={}", name_of(*options.fit)));
    if (options.dtype) words.push_back(fmt::format("--dtype={}", name_of(*options.dtype)));
    if (options.eval) words.emplace_back("--eval");
    if (!options.chip.empty()) words.push_back("--chip=" + options.chip);
    if (!options.start.empty()) words.push_back("--from=" + options.start);
    for (const auto& [name, value] : options.overrides)
        words.push_back(fmt::format("--set={}={}", name, value));
    for (const auto& [name, values] : options.varying)
        words.push_back(fmt::format("--vary={}={}", name, fmt::join(values, ",")));
    for (const auto& file : options.baselines) words.push_back("--baseline=" + file);
    for (const auto& file : options.passed.files) words.push_back("--file=" + file);
    for (const auto& variable : options.passed.variables) words.push_back("--env=" + variable);
    for (const auto& name : options.passed.hidden) words.push_back("--hide=" + name);
}

/// Only those that were given, since without any the window uses the workspace's last generators.
void add_crew_flags(const EngineOptions& engine, std::vector<std::string>& words) {
    for (const auto& [flag, name] :
         {std::pair{"refiner", engine.refiner}, std::pair{"auditor", engine.auditor},
          std::pair{"summariser", engine.summariser}}) {
        if (!name.empty()) words.push_back(fmt::format("--{}={}", flag, name));
    }
    if (engine.answer != AnswerForm::Native)
        words.push_back(fmt::format("--answer={}", name_of(engine.answer)));
    if (engine.max_cost) words.push_back(fmt::format("--max-cost={}", *engine.max_cost));
    if (engine.max_tokens) words.push_back(fmt::format("--max-tokens={}", *engine.max_tokens));
}

ExitStatus gui(const Arguments& arguments, bool names_generator) {
    arguments.check_own_work(arguments.tasks.size());
    const auto program = paths::program("evokernel-workbench");
    if (!fs::exists(program))
        throw EnvironmentError("this build has no window: {} is missing", program.string());
    if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr &&
        std::getenv("QT_QPA_PLATFORM") == nullptr) {
        throw EnvironmentError(
            "there is no display to open a window on; `evokernel run` works in the terminal");
    }
    const auto& engine = arguments.engine;
    roles_from(engine);  // a wrong name is better heard of here than in the window
    std::vector<std::string> words{program, "--workspace=" + engine.workspace.string()};
    for (const auto& target : arguments.targets) words.push_back("--target=" + target);
    add_task_flags(arguments.task_options, words);
    // Tasks that start at once must not spend money on a model that was only remembered.
    if (names_generator || !arguments.tasks.empty()) words.push_back("--generator=" + engine.generator);
    add_crew_flags(engine, words);
    if (engine.allow_no_sandbox) words.emplace_back("--no-sandbox");
    words.emplace_back("--");
    for (const auto& task : arguments.tasks) {
        find_task_files(task);
        words.push_back(task);
    }

    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    execv(program.c_str(), pointers.data());
    throw_system_error("start " + program.string());
}

}  // namespace

void declare_gui(Command& program) {
    const auto names_generator = std::make_shared<bool>();
    program
        .add("gui", "Open the workbench",
             [=](const Arguments& arguments) { return gui(arguments, *names_generator); })
        .list("TASK", "", program.arguments().tasks, "Tasks to add and start")
        .problem_flags()
        .start_flags()
        .generator_flags()
        .note_if_given("--generator", *names_generator);
}

}  // namespace evokernel::cli
