#include "app/cli/command.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <ranges>

#include "core/base/machine.h"
#include "core/domain/varying.h"

namespace evokernel::cli {
namespace {

void set_size(const std::string& setting, Sizes& sizes) {
    const auto equals = setting.find('=');
    const auto* end = setting.data() + setting.size();
    std::int64_t value = -1;
    if (equals == std::string::npos || std::from_chars(&setting[equals + 1], end, value).ptr != end ||
        value < 0)
        throw InputError("--set {}: write it as NAME=NUMBER, with a whole number", setting);
    sizes[setting.substr(0, equals)] = value;
}

}  // namespace

Command::Action Command::parse(int count, char** words, Arguments& arguments,
                               const std::function<void(Command&)>& declare) {
    CLI::App app("Turns a PyTorch operator into a verified, fast kernel.", "evokernel");
    app.require_subcommand(1);
    app.set_version_flag("--version", EVOKERNEL_VERSION);
    arguments.words = words;
    Action chosen;
    Command program(app, arguments, chosen);
    declare(program);
    try {
        app.parse(count, words);
    } catch (const CLI::Success& help) {
        app.exit(help);
        return {};
    } catch (const CLI::ParseError& error) {
        throw InputError("{}. See --help", error.what());
    }
    return chosen;
}

Command Command::add(const std::string& name, const std::string& description, const Action& action) {
    auto& app = *app_.add_subcommand(name, description);
    app.callback([&chosen = chosen_, action] { chosen = action; });
    app.add_option("-w,--workspace", arguments_.engine.workspace,
                   "The workspace's folder, created if missing")
        ->type_name("DIR");
    app.add_option("-t,--target", arguments_.targets, "ascend-emu (the default), cpu, ascend or cuda")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_flag("--json")->description("Print one JSON object");
    return {app, arguments_, chosen_};
}

void Command::add_gui(const Action& action) {
    auto gui = add("gui", "Open the workbench", action);
    gui.list("TASK", "", arguments_.tasks, "Tasks to add and start").problem_flags().start_flags();
    const auto before = gui.app_.get_options().size();
    for (auto* flag : gui.generator_flags().app_.get_options() | std::views::drop(before))
        flag->each([&is_given = arguments_.names_generators](const std::string&) { is_given = true; });
}

Command Command::add_group(const std::string& name, const std::string& description) {
    return {*app_.add_subcommand(name, description)->require_subcommand(1), arguments_, chosen_};
}

Command& Command::flag(const std::string& name, bool& value, const std::string& description) {
    app_.add_flag(name, value, description);
    return *this;
}

Command& Command::text(const std::string& name, const std::string& shown, std::string& value,
                       const std::string& description, Need need) {
    app_.add_option(name, value, description)->type_name(shown)->required(need == Required);
    return *this;
}

Command& Command::list(const std::string& name, const std::string& shown, std::vector<std::string>& values,
                       const std::string& description, Need need) {
    auto* option = app_.add_option(name, values, description)->type_name(shown)->required(need == Required);
    if (name.starts_with('-')) option->delimiter(',')->allow_extra_args(false);
    return *this;
}

Command& Command::whole_number(const std::string& name, std::int64_t least, std::int64_t most,
                               const std::function<void(std::int64_t)>& set, const std::string& description) {
    app_.add_option_function<std::int64_t>(name, set, description)
        ->check(CLI::Range(least, most).description(""))
        ->type_name("N");
    return *this;
}

Command& Command::amount(const std::string& name, const std::function<void(double)>& set,
                         const std::string& description) {
    app_.add_option_function<double>(name, set, description)->check(CLI::NonNegativeNumber)->type_name("X");
    return *this;
}

Command& Command::choice(const std::string& name, const std::vector<std::string>& choices, const Setter& set,
                         const std::string& description, Need need) {
    app_.add_option_function<std::string>(name, set, description)
        ->check(CLI::IsMember(choices))
        ->required(need == Required);
    return *this;
}

Command& Command::task(Need need) {
    const auto set = [&tasks = arguments_.tasks](const std::string& name) { tasks = {name}; };
    app_.add_option_function<std::string>("TASK", set, "A PyTorch file or a sample's name")
        ->required(need == Required);
    return *this;
}

Command& Command::attempt() { return text("ATTEMPT", "", arguments_.attempt, "Its commit", Required); }

Command& Command::sandbox_flag() {
    return flag("--no-sandbox", arguments_.engine.allow_no_sandbox, "Go on even where no sandbox works");
}

Command& Command::model_flags() {
    auto& options = arguments_.task_options;
    const auto set_sizes = [&options](const std::vector<std::string>& settings) {
        for (const auto& setting : settings) set_size(setting, options.overrides);
    };
    app_.add_option_function<std::vector<std::string>>("--set", set_sizes, "Override a size")
        ->type_name("NAME=N")
        ->delimiter(',')
        ->allow_extra_args(false);
    const auto repeated = [this](const char* name, const char* shown, auto& values, const char* description) {
        app_.add_option(name, values, description)->type_name(shown)->allow_extra_args(false);
    };
    repeated("--file", "PATH", options.passed.files, "Let the task read this file, or this folder's files");
    repeated("--env", "NAME[=VALUE]", options.passed.variables, "Let the task see this environment variable");
    repeated("--hide", "NAME", options.passed.hidden,
             "Have the task go without a file or variable that it asks for");
    const auto set_type = [&options](const std::string& name) { options.dtype = parse_name<DType>(name); };
    return choice("--dtype", {"float64", "float32", "float16", "bfloat16"}, set_type,
                  "Convert floating-point tensors")
        .flag("--eval", options.eval, "Put the model in evaluation mode");
}

Command& Command::problem_flags() {
    auto& options = arguments_.task_options;
    const auto vary = [&options](const std::vector<std::string>& settings) {
        for (const auto& setting : settings) add_varying(setting, options.varying);
    };
    app_.add_option_function<std::vector<std::string>>(
            "--vary", vary, "Let each call choose a size, from the least of these to the greatest")
        ->type_name("NAME=N,N...")
        ->allow_extra_args(false);
    return model_flags()
        .choice<Fit>("--fit", options.fit,
                     "Shrink a larger task to this limit (default: laptop; none on a real device)")
        .sandbox_flag()
        .whole_number(
            "--threads", 1, 1024, [](auto count) { keep_to_cores(static_cast<int>(count)); },
            "Write and time cpu kernels for so many threads (default: one for each physical core)")
        .text("--chip", "NAME", options.chip, "The chip that ascend-emu models (default: 910B2)");
}

Command& Command::start_flags() {
    auto& options = arguments_.task_options;
    app_.add_option("--baseline", options.baselines, "A rival ModelNew, which may call any library")
        ->type_name("FILE")
        ->allow_extra_args(false);
    return text("--from", "CANDIDATE", options.start, "Start from your own kernel or operator project");
}

Command& Command::review_flags() {
    auto& engine = arguments_.engine;
    return text("--auditor", "MODEL", engine.auditor,
                "A model that judges where a passing kernel's arithmetic lives")
        .text("--summariser", "MODEL", engine.summariser, "A model that words what each outcome teaches");
}

Command& Command::answer_flag() {
    return choice<AnswerForm>("--answer", arguments_.engine.answer,
                              "What a model writes: source or steps as it likes (the default), one file, an "
                              "Ascend operator project, or only steps");
}

Command& Command::generator_flags() {
    auto& engine = arguments_.engine;
    return text("--generator", "NAME", engine.generator,
                "What writes the kernels: builtin (the default), a model, exchange, command:PROGRAM or "
                "replay:DIR")
        .text("--refiner", "NAME", engine.refiner,
              "What refines them, if that differs. A model is asked once the compiler has tuned its draft")
        .whole_number(
            "--tool-calls", 0, 1000, [&engine](auto count) { engine.tool_calls = static_cast<int>(count); },
            "How many tools a model may call before each answer (default: 6)")
        .answer_flag()
        .review_flags()
        .amount(
            "--max-cost", [&engine](double cost) { engine.max_cost = cost; },
            "Stop once this run's calls have cost this much")
        .whole_number(
            "--max-tokens", 1, INT64_MAX, [&engine](auto tokens) { engine.max_tokens = tokens; },
            "Stop once they have taken this many tokens");
}

Command& Command::host_flags() {
    auto& engine = arguments_.engine;
    return list("--host", "NAME", engine.hosts,
                "Verify on these hosts, or `local` (default: those that list the target)")
        .flag("--screen", engine.screens, "Try an ascend candidate on the emulator before the device");
}

Command& Command::check_flags() {
    auto& settings = arguments_.engine.check;
    return choice<Check>("--check", settings.check, "How correctness is checked (default: strict)")
        .amount(
            "--tolerance", [&settings](double tolerance) { settings.tolerance = tolerance; },
            "atol and rtol of --check paper (default: 0.01)");
}

}  // namespace evokernel::cli
