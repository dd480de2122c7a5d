#include <QApplication>

#include <cstdio>

#include "app/cli/command.h"
#include "app/workbench/first_use.h"
#include "core/base/text.h"
#include "ui/window/workbench.h"

// `evokernel gui` checks its words and hands them to this program, so that the command line needs no Qt.
int main(int count, char** words) try {
    using namespace evokernel;
    cli::Arguments arguments;
    const auto declare = [](cli::Command& program) {
        program.add_gui([](const cli::Arguments&) { return cli::ExitStatus::Done; });
    };
    if (count > 1 && !cli::Command::parse(count, words, arguments, declare)) return 0;
    count = 1;  // none of them is for Qt
    const QApplication application(count, words);
    offer_set_up_in_dialog();
    if (arguments.targets.empty()) arguments.targets.emplace_back();
    std::vector<commands::AddTask> tasks;
    for (const auto& task : arguments.tasks) {
        for (const auto& target : arguments.targets) tasks.push_back({task, arguments.options_for(target)});
    }
    const ui::Workbench workbench(arguments.engine, arguments.names_generators, tasks);
    return QApplication::exec();
} catch (const std::exception& error) {
    std::fprintf(stderr, "evokernel-workbench: %s\n", evokernel::printable(error.what()).c_str());
    return 2;
}
