#pragma once

#include <QSettings>

#include "core/service/options.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {

/// What the window remembers, in the user's own workbench.ini. A workspace's generators are kept here too,
/// since nothing in a workspace may name a program.
class Preferences : public QSettings {
public:
    Preferences();

    /// The desktop's, until the user chooses.
    Theme theme() const;

    QStringList recent_workspaces() const;
    void note_opened(const fs::path& workspace);

    /// `options` with the generators, reviewers and caps that its workspace last had.
    EngineOptions with_generators(EngineOptions options) const;
    void note_generators(const EngineOptions& options);

    bool was_running(const fs::path& workspace) const;
    void note_running(const fs::path& workspace, bool is_running);
};

}  // namespace evokernel::ui
