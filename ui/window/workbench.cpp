#include "ui/window/workbench.h"

#include <QApplication>

#include <clocale>

#include "ui/preferences.h"

namespace evokernel::ui {
namespace {

bool has_model(const EngineOptions& chosen) {
    return chosen.generator != "builtin" || !(chosen.refiner.empty() || chosen.refiner == "builtin") ||
           !chosen.auditor.empty() || !chosen.summariser.empty();
}

/// Qt has given the C library the user's locale, under which the engine would read "0.5" as 0, and change the
/// case of letters otherwise than on the command line. Qt's own QLocale does not need it.
void keep_locale_from_engine() {
    std::setlocale(LC_ALL, "C");
    std::setlocale(LC_CTYPE, "C.UTF-8");
}

}  // namespace

Workbench::Workbench(const EngineOptions& options, bool names_generators,
                     const std::vector<commands::AddTask>& tasks)
    : allows_no_sandbox_(options.allow_no_sandbox) {
    keep_locale_from_engine();
    apply_theme(Preferences().theme());
    open(options, names_generators || !tasks.empty(), tasks);
}

void Workbench::open(const EngineOptions& options, bool names_generators,
                     const std::vector<commands::AddTask>& tasks) {
    // Closing the last window would end the program.
    const bool quits = QApplication::quitOnLastWindowClosed();
    QApplication::setQuitOnLastWindowClosed(false);
    if (window_) window_->close();
    QApplication::setQuitOnLastWindowClosed(quits);
    window_.reset();
    session_.reset();
    session_ = std::make_unique<Session>(options);
    // Queued, since the window that asks for it is about to go.
    window_ = std::make_unique<MainWindow>(*session_, [this](const fs::path& folder) {
        QMetaObject::invokeMethod(
            this,
            [this, folder] {
                open({.workspace = folder, .allow_no_sandbox = allows_no_sandbox_}, false, {});
            },
            Qt::QueuedConnection);
    });

    // By a command, so that a model which has gone since is a message, and the workspace still opens.
    const Preferences preferences;
    const auto chosen = names_generators ? options : preferences.with_generators(options);
    if (!names_generators) session_->post(commands::ChooseGenerators{chosen});
    for (const auto& task : tasks) session_->post(task);
    const bool was_running = preferences.was_running(options.workspace);
    const bool starts = !tasks.empty() || (was_running && !has_model(chosen));
    if (starts) session_->post(commands::Start{});

    auto& session = *session_;
    session.on<events::Opened>(this, [waits = was_running && !starts, &session] {
        if (waits) session.announce("This run calls a model, so it waits until you start it (Ctrl+R).");
        Preferences preferences;
        preferences.note_opened(session.workspace());
        preferences.note_running(session.workspace(), false);  // until it has really resumed
    });
    session.on<events::Configured>(
        this, [&session] { Preferences().note_generators(session.configuration().options); });
    session.on<events::StateChanged>(this, [&session] {
        Preferences().note_running(session.workspace(), session.state() == events::RunState::Running);
    });
    window_->show();
}

}  // namespace evokernel::ui
