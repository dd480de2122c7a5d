#include "core/export/patch.h"

#include <git2.h>

#include <memory>

#include "core/backend/language/language.h"
#include "core/base/encoding.h"
#include "core/base/own_files.h"
#include "core/domain/source.h"
#include "core/domain/verdict_text.h"

namespace evokernel {
namespace {

constexpr auto kPatchFile = "kernel.patch";

/// One of the user's files, as it was imported and as it is to be.
struct Change {
    fs::path file;
    std::optional<std::string> before;
    std::optional<std::string> after;
};

std::optional<std::string> text_of(const ProjectFiles& files, const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
}

/// Importing gives the last line its end.
std::string_view without_last_end(std::string_view text) {
    return text.ends_with('\n') ? text.substr(0, text.size() - 1) : text;
}

/// Each changed part takes the place of the old one in its string, if it then reads as it should.
Change change_of_strings(const fs::path& file, const ProjectFiles& before, const ProjectFiles& after) {
    const auto original = read_text_file(file);
    if (OperatorProject::from_text(original))
        return {file, OperatorProject(before).text, OperatorProject(after).text};
    auto text = original;
    for (const auto& [path, part] : before) {
        const auto old = without_last_end(part);
        const auto at = text.find(old);
        if (at != std::string::npos && after.contains(path))
            text.replace(at, old.size(), without_last_end(after.at(path)));
    }
    if (project_format().from_script(text) != OperatorProject(after)) {
        throw InputError(
            "the changes do not fit the strings of {}: it has changed, or has escapes, or they add a file. "
            "Export "
            "it as a project instead",
            file.string());
    }
    return {file, original, text};
}

/// Where a project's paths start. One that shares files with a repository has them from the repository's top.
fs::path base_of(const fs::path& origin, const ProjectFiles& files) {
    for (auto above = origin.parent_path(); above.has_relative_path(); above = above.parent_path()) {
        const auto prefix = origin.lexically_relative(above).string() + "/";
        const auto first = files.lower_bound(prefix);
        if (first != files.end() && first->first.starts_with(prefix) && !fs::exists(origin / first->first))
            return above;
    }
    return origin;
}

std::vector<Change> changes_between(const Attempt& imported, const Attempt& attempt) {
    const fs::path origin = imported.imported_from;
    const auto* project = imported.candidate.source.project();
    if (project == nullptr)
        return {{origin, imported.candidate.source.text(), attempt.candidate.source.text()}};
    const auto before = project->files();
    const auto after = attempt.candidate.source.project()->files();
    if (fs::is_regular_file(origin)) return {change_of_strings(origin, before, after)};
    auto all = after;
    all.insert(before.begin(), before.end());
    std::vector<Change> changes;
    changes.reserve(all.size());
    const auto base = base_of(origin, before);
    for (const auto& [path, text] : all)
        changes.push_back({base / path, text_of(before, path), text_of(after, path)});
    return changes;
}

fs::path root_of(const Attempt& imported) {
    const fs::path origin = imported.imported_from;
    const bool is_folder = imported.candidate.source.project() != nullptr && !fs::is_regular_file(origin);
    auto own =
        is_folder ? base_of(origin, imported.candidate.source.project()->files()) : origin.parent_path();
    for (auto folder = own; folder.has_relative_path(); folder = folder.parent_path()) {
        if (fs::exists(folder / ".git")) return folder;
    }
    return own;
}

/// Turns the texts into the bytes of the file as it is saved. False if it no longer holds what was imported.
bool match_saved(Change& change) {
    if (!fs::is_regular_file(change.file)) return !change.before;
    if (!change.before || fs::file_size(change.file) > kTextFileLimit) return false;
    const auto bytes = read_file(change.file);
    const bool is_current =
        without_last_end(decode_text(bytes).value_or("")) == without_last_end(*change.before);
    change.before = is_current ? bytes : encode_like(*change.before, bytes);
    if (change.after) change.after = encode_like(*change.after, bytes);
    return is_current;
}

std::string unified_diff(const std::string& path, const Change& change) {
    [[maybe_unused]] static const int started = git_libgit2_init();
    git_diff_options options{};
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_SHOW_BINARY | GIT_DIFF_PATIENCE;
    const auto data = [](const auto& bytes) { return bytes ? bytes->data() : nullptr; };
    const auto size = [](const auto& bytes) { return bytes ? bytes->size() : 0; };
    git_patch* made = nullptr;
    const int status = git_patch_from_buffers(&made, data(change.before), size(change.before), path.c_str(),
                                              data(change.after), size(change.after), path.c_str(), &options);
    const std::unique_ptr<git_patch, void (*)(git_patch*)> patch(made, git_patch_free);
    git_buf buffer{};
    if (status != 0 || git_patch_to_buf(&buffer, patch.get()) != 0)
        throw EnvironmentError("cannot compare the versions of {}", path);
    std::string text(buffer.ptr, buffer.size);
    git_buf_dispose(&buffer);
    return text;
}

}  // namespace

bool can_patch(const Attempt& imported, const Attempt& attempt) {
    return imported.candidate.source.has_form_of(attempt.candidate.source);
}

WrittenPatch export_patch(const Attempt& imported, const Attempt& attempt, const fs::path& folder) {
    if (!attempt.verdict.feasible())
        throw InputError("attempt {} is not feasible, so it cannot be exported", attempt.short_commit());
    if (!can_patch(imported, attempt)) {
        throw InputError("of attempt {} and {}, only one is an operator project, so no patch leads to it",
                         attempt.short_commit(), imported.imported_from);
    }
    WrittenPatch written{.file = folder / kPatchFile, .root = root_of(imported)};
    auto text = fmt::format("Attempt {} at {} on {}, under the {} check.\nBefore: {}. After: {}.\n\n",
                            attempt.short_commit(), identifier_from(attempt.task), attempt.target,
                            name_of(attempt.verdict.settings.check), describe_result(imported.verdict),
                            describe_result(attempt.verdict));
    for (auto& change : changes_between(imported, attempt)) {
        if (change.before == change.after) continue;
        const auto& path = written.paths.emplace_back(change.file.lexically_relative(written.root));
        if (!match_saved(change))
            written.warnings.push_back(path + " is no longer as it was imported, so the patch may not apply");
        text += unified_diff(path, change);
    }
    if (written.paths.empty())
        throw InputError("attempt {} is the imported kernel, so there is nothing to patch",
                         attempt.short_commit());
    write_own_file(written.file, text);
    return written;
}

}  // namespace evokernel
