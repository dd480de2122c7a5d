#include "ui/workbench.h"

#include <QApplication>

#include "ui/preferences.h"

namespace evokernel::ui {

Workbench::Workbench(const EngineOptions& options, bool names_crew)
    : allows_no_sandbox_(options.allow_no_sandbox) {
    apply_theme(Preferences().theme());
    open(options, names_crew);
}

void Workbench::open(const EngineOptions& options, bool names_crew) {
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
            [this, folder] { open({.workspace = folder, .allow_no_sandbox = allows_no_sandbox_}, false); },
            Qt::QueuedConnection);
    });

    // By a command, so that a model which has gone since is a message, and the workspace still opens.
    const Preferences preferences;
    if (!names_crew) session_->choose_crew(preferences.with_crew(options));
    if (preferences.was_running(options.workspace)) session_->post(commands::Start{});

    auto& session = *session_;
    connect(&session, &Session::opened, this, [&session] {
        Preferences preferences;
        preferences.note_opened(session.workspace());
        preferences.note_running(session.workspace(), false);  // until it has really resumed
    });
    connect(&session, &Session::configured, this,
            [&session] { Preferences().note_crew(session.configuration().options); });
    connect(&session, &Session::state_changed, this, [&session] {
        Preferences().note_running(session.workspace(), session.state() == events::RunState::Running);
    });
    window_->show();
}

}  // namespace evokernel::ui
