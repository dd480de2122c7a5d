#pragma once

#include "ui/window/main_window.h"

namespace evokernel::ui {

/// A window on one workspace at a time. It remembers each one's generators, and resumes a run that was
/// going, unless that would call a model.
class Workbench : public QObject {
public:
    /// With `names_generators`, those in `options` replace the ones that were remembered. So they do if there
    /// are tasks, which start at once, and must not spend money on a model that was only remembered.
    Workbench(const EngineOptions& options, bool names_generators,
              const std::vector<commands::AddTask>& tasks = {});

    Session& session() const { return *session_; }
    MainWindow& window() const { return *window_; }

private:
    void open(const EngineOptions& options, bool names_generators,
              const std::vector<commands::AddTask>& tasks);

    bool allows_no_sandbox_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<MainWindow> window_;  ///< after the session, which it must not outlive
};

}  // namespace evokernel::ui
