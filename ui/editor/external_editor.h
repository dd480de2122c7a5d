#pragma once

#include <QFileSystemWatcher>

#include "core/domain/source.h"
#include "ui/session/session.h"

namespace evokernel::ui {

/// Hands a copy of a kernel to the user's own editor, and verifies it at each save. Each version is a child
/// of the one before.
class ExternalEditor : public QObject {
public:
    explicit ExternalEditor(Session& session);

    /// `source` is the selected attempt's, or an edit of it. Any earlier copy is no longer watched.
    void open(const Source& source);

private:
    void watch();
    void verify_if_changed();
    void start_editor(const fs::path& path) const;

    Session& session_;
    QFileSystemWatcher watcher_;
    requests::ReadCopy copy_;  ///< as it was last verified
    Source opened_;
    std::string problem_;
    std::string parent_;
    std::deque<Source> sent_;  ///< versions whose verdicts are awaited
};

}  // namespace evokernel::ui
