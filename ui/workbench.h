#pragma once

#include "ui/main_window.h"

namespace evokernel::ui {

/// A window on one workspace at a time. It remembers each one's generators, and resumes a run that was
/// going, unless that would call a model.
class Workbench : public QObject {
public:
    /// With `names_crew`, the generators in `options` replace those that were remembered.
    Workbench(const EngineOptions& options, bool names_crew);

    /// Starts the run for tasks on the command line. A model that was only remembered waits for the user.
    void start_named_tasks();

    Session& session() const { return *session_; }
    MainWindow& window() const { return *window_; }

private:
    void open(const EngineOptions& options, bool names_crew);

    void start_unless(bool would_call_model);

    bool allows_no_sandbox_;
    bool remembers_model_ = false;
    QMetaObject::Connection waiting_notice_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<MainWindow> window_;  ///< after the session, which it must not outlive
};

}  // namespace evokernel::ui
