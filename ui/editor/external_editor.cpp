#include "ui/editor/external_editor.h"

#include <QDesktopServices>
#include <QProcess>
#include <QUrl>

#include "core/backend/target.h"
#include "ui/parts/text.h"

namespace evokernel::ui {
namespace {

/// An editor may save in several steps, or several files at once.
constexpr int kSettlingMilliseconds = 300;

}  // namespace

ExternalEditor::ExternalEditor(Session& session, QObject* parent) : QObject(parent), session_(session) {
    settling_.setSingleShot(true);
    settling_.setInterval(kSettlingMilliseconds);
    settling_.callOnTimeout(this, &ExternalEditor::verify_if_changed);
    for (const auto signal : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged})
        connect(&watcher_, signal, this, [this] { settling_.start(); });
    connect(&session, &Session::edit_verified, this, [this](const Attempt& attempt) {
        if (attempt.problem != problem_ || std::erase(sent_, attempt.candidate.source) == 0) return;
        parent_ = attempt.commit;
    });
}

void ExternalEditor::open(const Source& source) try {
    const auto& attempt = *session_.selected_attempt();
    opened_ = source;
    files_ = source.files(find_target(attempt.target).candidate_file());
    problem_ = attempt.problem;
    parent_ = attempt.commit;
    // An earlier copy may hold work that was never verified.
    const auto name = fmt::format("{}-{}", identifier_from(attempt.task), attempt.short_commit());
    folder_ = session_.workspace() / "edits" / name;
    for (int copy = 2; fs::exists(folder_); ++copy)
        folder_.replace_filename(fmt::format("{}-{}", name, copy));
    for (const auto& [file, text] : files_) write_file(folder_ / file, text);
    watch();
    session_.set_following(false);
    const auto path = source.project() != nullptr ? folder_ : folder_ / files_.begin()->first;
    emit session_.announced(qformat("Each save of {} is verified as a new attempt.", path.string()));
    start_editor(path);
} catch (const std::runtime_error& error) {
    emit session_.failed(sentence(error.what()));
}

void ExternalEditor::start_editor(const fs::path& path) const {
    auto words = QProcess::splitCommand(qEnvironmentVariable("EVOKERNEL_EDITOR"));
    const bool has_started = words.isEmpty()
                                 ? QDesktopServices::openUrl(QUrl::fromLocalFile(qt(path.string())))
                                 : QProcess::startDetached(words.front(), words.mid(1) << qt(path.string()));
    if (!has_started)
        throw EnvironmentError(
            "no editor started; name one in EVOKERNEL_EDITOR. If you open {} yourself, each save is still "
            "verified",
            path.string());
}

/// Again after each change, since an editor that saves by renaming leaves the watch on a file that is gone.
void ExternalEditor::watch() {
    if (const auto watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
        watcher_.removePaths(watched);
    for (const auto& [file, text] : files_) {
        const auto path = folder_ / file;
        watcher_.addPaths({qt(path.string()), qt(path.parent_path().string())});
    }
}

void ExternalEditor::verify_if_changed() try {
    watch();
    auto saved = files_;
    for (auto& [file, text] : saved) {
        if (!fs::exists(folder_ / file)) return;  // in the middle of a save
        text = read_text_file(folder_ / file);
    }
    if (std::exchange(files_, saved) == saved) return;
    sent_.push_back(opened_.with_files(saved));
    session_.post(commands::VerifyEdit{problem_, parent_, sent_.back()});
} catch (const std::runtime_error& error) {
    emit session_.failed(sentence(error.what()));
}

}  // namespace evokernel::ui
