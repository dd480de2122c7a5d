#pragma once

#include "ui/main_window.h"

namespace evokernel::ui {

/// A window on one workspace at a time. It remembers each one's generators, and resumes a run that was going.
class Workbench : public QObject {
public:
    /// With `names_crew`, the generators in `options` replace those that were remembered.
    Workbench(const EngineOptions& options, bool names_crew);

    Session& session() const { return *session_; }
    MainWindow& window() const { return *window_; }

private:
    void open(const EngineOptions& options, bool names_crew);

    bool allows_no_sandbox_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<MainWindow> window_;  ///< after the session, which it must not outlive
};

}  // namespace evokernel::ui
