#include "ui/editor/external_editor.h"

#include <QDesktopServices>
#include <QProcess>
#include <QUrl>

#include "core/backend/target.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {
namespace {

/// An editor may save in several steps, or several files at once.
constexpr int kSettlingMilliseconds = 300;

}  // namespace

ExternalEditor::ExternalEditor(Session& session) : session_(session) {
    const auto verify_soon = debounce(*this, kSettlingMilliseconds, [this] { verify_if_changed(); });
    for (const auto signal : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged})
        connect(&watcher_, signal, this, verify_soon);
    session.on<events::AttemptRecorded>(this, [this](const auto& recorded) {
        const Attempt& attempt = recorded.attempt;
        if (attempt.by_hand() && attempt.problem == problem_ &&
            std::erase(sent_, attempt.candidate.source) > 0)
            parent_ = attempt.commit;
    });
}

void ExternalEditor::open(const Source& source) {
    const auto& attempt = *session_.selection.attempt();
    session_.selection.set_following(false);
    const requests::WriteCopy request{
        fmt::format("{}-{}", identifier_from(attempt.task), attempt.short_commit()),
        source.files(find_target(attempt.target).candidate_file())};
    session_.ask(request, this, [=, this](const auto& written) {
        if (written.folder.empty()) return;
        opened_ = source;
        problem_ = attempt.problem;
        parent_ = attempt.commit;
        copy_ = {written.folder, written.files};
        watch();
        start_editor(source.project() != nullptr ? copy_.folder : copy_.folder / copy_.files.begin()->first);
    });
}

void ExternalEditor::start_editor(const fs::path& path) const {
    auto words = QProcess::splitCommand(qEnvironmentVariable("EVOKERNEL_EDITOR"));
    const bool has_started = words.isEmpty()
                                 ? QDesktopServices::openUrl(QUrl::fromLocalFile(qt(path.string())))
                                 : QProcess::startDetached(words.front(), words.mid(1) << qt(path.string()));
    if (has_started)
        return session_.announce(qformat("Each save of {} is verified as a new attempt.", path.string()));
    session_.fail(
        qformat("No editor started; name one in EVOKERNEL_EDITOR. If you open {} yourself, each save is "
                "still verified.",
                path.string()));
}

/// Again after each change, since an editor that saves by renaming leaves the watch on a file that is gone.
void ExternalEditor::watch() {
    if (const auto watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
        watcher_.removePaths(watched);
    for (const auto& [file, text] : copy_.files) {
        const auto path = copy_.folder / file;
        watcher_.addPaths({qt(path.string()), qt(path.parent_path().string())});
    }
}

void ExternalEditor::verify_if_changed() {
    watch();
    session_.ask(copy_, &watcher_, [this](const auto& saved) {
        if (saved.folder != copy_.folder || std::exchange(copy_.files, saved.files) == saved.files) return;
        sent_.push_back(opened_.with_files(saved.files));
        session_.post(commands::VerifyEdit{problem_, parent_, sent_.back()});
    });
}

}  // namespace evokernel::ui
