#include "ui/editor/edits.h"

#include "ui/parts/text.h"

namespace evokernel::ui {
namespace {

constexpr int kSaveAfterMilliseconds = 300;

}  // namespace

Edits::Edits(Session& session) : session_(session) {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { save(); });
}

std::optional<std::string> Edits::of(const std::string& commit) const try {
    if (const auto found = unsaved_.find(commit); found != unsaved_.end()) return found->second;
    return fs::exists(file_of(commit)) ? std::optional(read_file(file_of(commit))) : std::nullopt;
} catch (const std::exception& error) {
    emit session_.failed(qt(error.what()));
    return std::nullopt;
}

void Edits::set(const std::string& commit, std::optional<std::string> source) {
    unsaved_[commit] = std::move(source);
    if (!timer_.isActive()) timer_.start(kSaveAfterMilliseconds);
}

void Edits::save() try {
    for (const auto& [commit, source] : unsaved_) {
        if (source)
            write_file(file_of(commit), *source);
        else
            fs::remove(file_of(commit));
    }
    unsaved_.clear();
} catch (const std::exception& error) {
    emit session_.failed(
        qformat("Your edit could not be saved, and will be lost on closing: {}", error.what()));
}

}  // namespace evokernel::ui
