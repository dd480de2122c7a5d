#include "core/memory/user_files.h"

#include <unistd.h>

#include <cctype>
#include <set>

#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/memory/documents.h"

namespace evokernel {
namespace {

using Files = std::vector<fs::path>;

std::string ending_of(const fs::path& file) { return lower_case(file.extension().string()); }

bool is_script_with(const fs::path& file, std::string_view name) {
    return (ending_of(file) == ".py" || ending_of(file) == ".txt") && fs::is_regular_file(file) &&
           fs::file_size(file) <= kTextFileLimit && access(file.c_str(), R_OK) == 0 &&
           contains(decode_text(read_file(file)).value_or(""), name);
}

bool is_project(const fs::path& folder) {
    std::error_code unreadable;
    return fs::is_directory(folder / "op_kernel", unreadable) ||
           fs::is_directory(folder / "CppExtension", unreadable);
}

/// A native file, an operator project, or a project in six strings.
bool is_kernel(const fs::path& path) {
    return contains(" .asc .cpp .cc .cu ", " " + ending_of(path) + " ") || is_project(path) ||
           is_script_with(path, "host_operator_src");
}

bool is_task(const fs::path& file) {
    return ending_of(file) == ".py" && is_script_with(file, "get_inputs") && !is_kernel(file);
}

/// A folder's files, less the hidden ones. With `whole_projects`, an operator project stands for its files.
Files files_under(const fs::path& folder, bool whole_projects) {
    Files files;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
         entry != end(entry); ++entry) {
        const auto name = entry->path().filename().string();
        const bool is_hidden = name.starts_with('.') || name == "__pycache__";
        const bool is_whole = whole_projects && is_project(entry->path());
        if (is_hidden || is_whole) entry.disable_recursion_pending();
        if (!is_hidden && (is_whole || entry->is_regular_file())) files.push_back(entry->path());
    }
    std::ranges::sort(files);
    return files;
}

/// The task in the kernel's folder with the longest name that the kernel's starts with; else that folder's
/// only task; else the one task of the kernel's name elsewhere.
std::optional<fs::path> task_of(const fs::path& kernel, const Files& tasks) {
    const auto name = kernel.stem().string();
    Files beside;
    Files named_beside;
    Files namesakes;
    for (const auto& task : tasks) {
        const auto stem = task.stem().string();
        if (stem == name) namesakes.push_back(task);
        if (task.parent_path() != kernel.parent_path()) continue;
        beside.push_back(task);
        if (name.starts_with(stem) && std::isalnum(static_cast<unsigned char>(name[stem.size()])) == 0)
            named_beside.push_back(task);
    }
    if (!named_beside.empty())
        return std::ranges::max(named_beside, {}, [](const fs::path& task) { return task.native().size(); });
    if (beside.size() == 1) return beside.front();
    return namesakes.size() == 1 ? std::optional(namesakes.front()) : std::nullopt;
}

std::vector<UserFiles::Pair> pairs_among(const Files& files) {
    Files tasks;
    std::ranges::copy_if(files, std::back_inserter(tasks), is_task);
    std::vector<UserFiles::Pair> pairs;
    for (const auto& file : files) {
        if (const auto task = !tasks.empty() && is_kernel(file) ? task_of(file, tasks) : std::nullopt)
            pairs.push_back({*task, file});
    }
    return pairs;
}

/// A file that the user named is a document whatever its extension.
void sort_out(const Files& files, const std::vector<UserFiles::Pair>& pairs, bool are_named,
              UserFiles& found) {
    std::set<fs::path> paired;
    for (const auto& pair : pairs) {
        found.pairs.push_back(pair);
        paired.insert({pair.task, pair.kernel});
    }
    for (const auto& file : files) {
        const auto form = form_of(file);
        if (paired.contains(file)) continue;
        if (!pairs.empty() && (form == DocumentForm::Source || is_kernel(file)))
            found.skipped.push_back({file, is_kernel(file) ? "no task goes with it"
                                           : is_task(file) ? "no kernel goes with it"
                                                           : "it is neither a task nor a kernel"});
        else if (form || are_named)
            found.documents.push_back(file);
        else
            found.skipped.push_back({file, "it is not Markdown, text, HTML or source"});
    }
}

}  // namespace

UserFiles UserFiles::find(const std::vector<std::string>& paths, bool find_pairs) {
    UserFiles found;
    const auto pairs_in = [&](const Files& files) {
        return find_pairs ? pairs_among(files) : std::vector<Pair>{};
    };
    const bool names_a_task = find_pairs && std::ranges::any_of(paths, is_task);
    Files loose;
    for (const auto& path : paths) {
        if (!fs::exists(path))
            throw InputError("{}: there is no such file or folder. For a note, use --note", path);
        if (fs::is_directory(path) && !(names_a_task && is_project(path))) {
            const auto pairs = pairs_in(files_under(path, true));
            sort_out(files_under(path, !pairs.empty()), pairs, false, found);
        } else {
            loose.push_back(fs::path(path).has_filename() ? fs::path(path) : fs::path(path).parent_path());
        }
    }
    sort_out(loose, pairs_in(loose), true, found);
    return found;
}

}  // namespace evokernel
