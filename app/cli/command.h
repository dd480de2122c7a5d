#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/cli/arguments.h"

namespace CLI {
class App;
}

namespace evokernel::cli {

/// A command being declared. It stands in front of CLI11, which is too slow to compile in every command's
/// file. A name without dashes is a positional argument.
class Command {
public:
    using Action = std::function<ExitStatus(const Arguments&)>;
    using Setter = std::function<void(const std::string&)>;
    enum Need { Optional, Required };

    /// Parses the words into `arguments`, for the commands that `declare` adds. Gives no action after --help.
    static Action parse(int count, char** words, Arguments& arguments,
                        const std::function<void(Command&)>& declare);

    /// Adds a command that takes --workspace, --target and --json.
    Command add(const std::string& name, const std::string& description, const Action& action);

    /// The same, for an action that also gets the command's own `flags`.
    template <class Function, class Flags>
    Command add(const std::string& name, const std::string& description, Function action,
                const std::shared_ptr<Flags>& flags) {
        return add(name, description, [=](const Arguments& arguments) { return action(arguments, *flags); });
    }

    /// Adds `gui`, whose words the window's own program parses too.
    void add_gui(const Action& action);

    /// Adds a name for several commands.
    Command add_group(const std::string& name, const std::string& description);

    Command& flag(const std::string& name, bool& value, const std::string& description);
    Command& text(const std::string& name, const std::string& shown, std::string& value,
                  const std::string& description, Need need = Optional);
    Command& list(const std::string& name, const std::string& shown, std::vector<std::string>& values,
                  const std::string& description, Need need = Optional);
    Command& whole_number(const std::string& name, std::int64_t least, std::int64_t most,
                          const std::function<void(std::int64_t)>& set, const std::string& description);
    Command& amount(const std::string& name, const std::function<void(double)>& set,
                    const std::string& description);
    Command& choice(const std::string& name, const std::vector<std::string>& choices, const Setter& set,
                    const std::string& description, Need need = Optional);

    template <NamedEnum Enum, class Field>
    Command& choice(const std::string& name, Field& field, const std::string& description) {
        const auto set = [&field](const std::string& word) { field = parse_name<Enum>(word); };
        return choice(name, names_of<Enum>(), set, description);
    }

    // Arguments that several commands share.
    Command& task(Need need = Required);
    Command& attempt();
    Command& sandbox_flag();
    Command& model_flags();
    Command& problem_flags();
    Command& start_flags();
    Command& check_flags();
    Command& review_flags();
    Command& answer_flag();
    Command& generator_flags();
    Command& host_flags();

    Arguments& arguments() const { return arguments_; }

private:
    Command(CLI::App& app, Arguments& arguments, Action& chosen)
        : app_(app), arguments_(arguments), chosen_(chosen) {}

    CLI::App& app_;
    Arguments& arguments_;
    Action& chosen_;
};

void declare_run(Command& program);
void declare_verify(Command& program);
void declare_try(Command& program);
void declare_compile(Command& program);
void declare_estimate(Command& program);
void declare_inspect(Command& program);
void declare_extract(Command& program);
void declare_gui(Command& program);
void declare_log(Command& program);
void declare_show(Command& program);
void declare_why(Command& program);
void declare_repair(Command& program);
void declare_revoke(Command& program);
void declare_report(Command& program);
void declare_experiment(Command& program);
void declare_memory(Command& program);
void declare_memory_add(Command& memory);
void declare_memory_packs(Command& memory);
void declare_models(Command& program);
void declare_export(Command& program);
void declare_mcp(Command& program);
void declare_promote(Command& program);
void declare_doctor(Command& program);
void declare_setup(Command& program);

/// On a terminal, asks whether to install PyTorch if `command` needs it and there is none.
void offer_set_up(std::string_view command, const Arguments& arguments);

}  // namespace evokernel::cli
