#include "core/service/storage_desk.h"

#include "core/memory/shipped.h"
#include "core/memory/values.h"
#include "core/workspace/history.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostCommits = 2000;
constexpr auto kHistoryFolder = "history.git";

}  // namespace

events::EditsLoaded load_edits(const fs::path& workspace, const EventSink& sink) {
    events::EditsLoaded loaded;
    for (std::error_code absent; const fs::path& file : fs::directory_iterator(workspace / "edits", absent)) {
        try {
            if (file.extension() == ".txt") loaded.edits[file.stem()] = read_file(file);
        } catch (const std::exception& error) {
            sink(events::Failure{error.what()});
        }
    }
    return loaded;
}

void StorageDesk::operator()(requests::Attempts& request) {
    for (auto& attempt : request.attempts) attempt = workspace().attempt(attempt.commit);
}

void StorageDesk::operator()(requests::Item& request) {
    if (request.item.code.empty()) request.item.code = workspace().code_of(request.item.id);
    Values values(workspace().settings().method.shipped ? shipped_updates : Values::Earlier());
    for (const auto& [commit, update] : workspace().value_log(request.item.id)) {
        values.apply(update);
        if (update.target == request.target)
            request.history.push_back(
                {commit, update, values.of(update.item, update.stage, update.target).q});
    }
}

void StorageDesk::operator()(requests::KeepEdit& request) {
    unsaved_[request.name] = std::move(request.text);
    has_new_edits_ = true;
}

void StorageDesk::operator()(requests::SaveTask& request) {
    auto file = workspace().folder() / "tasks" / (request.name + ".py");
    for (int copy = 2; fs::exists(file) && read_file(file) != request.text; ++copy)
        file.replace_filename(fmt::format("{}_{}.py", request.name, copy));
    write_file(file, request.text);
    request.file = file;
}

/// An earlier copy may hold work that was never verified.
void StorageDesk::operator()(requests::WriteCopy& request) {
    auto folder = workspace().folder() / "edits" / request.name;
    for (int copy = 2; fs::exists(folder); ++copy)
        folder.replace_filename(fmt::format("{}-{}", request.name, copy));
    for (const auto& [file, text] : request.files) write_file(folder / file, text);
    request.folder = folder;
}

void StorageDesk::operator()(requests::ReadCopy& request) const {
    ProjectFiles saved;
    for (const auto& [file, text] : request.files) {
        if (!fs::exists(request.folder / file)) return;
        saved[file] = read_text_file(request.folder / file);
    }
    request.files = std::move(saved);
}

void StorageDesk::operator()(requests::Commits& request) const {
    request.commits = latest_commits(History(folder_ / kHistoryFolder), kMostCommits);
}

void StorageDesk::operator()(requests::CommitFiles& request) const {
    auto tree = History(folder_ / kHistoryFolder).tree(request.commit);
    request.files = std::move(tree.files);
    if (!tree.lost.empty()) throw InputError("these cannot be read: {}", join(tree.lost, ", "));
}

void StorageDesk::rest(bool is_closing) try {
    if (!std::exchange(has_new_edits_, false) && !is_closing) return;
    for (const auto& [name, text] : unsaved_) {
        const auto file = folder_ / "edits" / (name + ".txt");
        text ? write_file(file, *text) : void(fs::remove(file));
    }
    unsaved_.clear();
} catch (const std::exception& error) {
    sink_(events::Failure{
        fmt::format("Your edit could not be saved, and will be lost on closing: {}", error.what())});
}

const Workspace& StorageDesk::workspace() {
    return workspace_ ? *workspace_ : workspace_.emplace(folder_, Workspace::Access::Read);
}

}  // namespace evokernel
