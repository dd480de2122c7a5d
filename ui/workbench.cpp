#include "ui/workbench.h"

#include <QApplication>

#include <clocale>

#include "ui/preferences.h"

namespace evokernel::ui {
namespace {

bool has_model(const EngineOptions& crew) {
    return crew.generator != "builtin" || !(crew.refiner.empty() || crew.refiner == "builtin") ||
           !crew.auditor.empty() || !crew.summariser.empty();
}

/// Qt has given the C library the user's locale, under which the engine would read "0.5" as 0, and change the
/// case of letters otherwise than on the command line. Qt's own QLocale does not need it.
void keep_locale_from_engine() {
    std::setlocale(LC_ALL, "C");
    std::setlocale(LC_CTYPE, "C.UTF-8");
}

}  // namespace

Workbench::Workbench(const EngineOptions& options, bool names_crew)
    : allows_no_sandbox_(options.allow_no_sandbox) {
    keep_locale_from_engine();
    apply_theme(Preferences().theme());
    open(options, names_crew);
}

void Workbench::start_named_tasks() { start_unless(remembers_model_); }

void Workbench::start_unless(bool would_call_model) {
    disconnect(waiting_notice_);
    if (!would_call_model) return session_->post(commands::Start{});
    waiting_notice_ = connect(session_.get(), &Session::opened, this, [this] {
        emit session_->announced("This run calls a model, so it waits until you start it (Ctrl+R).");
    });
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
    const auto crew = names_crew ? options : preferences.with_crew(options);
    if (!names_crew) session_->choose_crew(crew);
    remembers_model_ = !names_crew && has_model(crew);
    if (preferences.was_running(options.workspace)) start_unless(has_model(crew));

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
