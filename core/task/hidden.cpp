#include "core/task/hidden.h"

#include <cstdlib>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

fs::path normal(const fs::path& path) { return (fs::absolute(path) / "").lexically_normal(); }

/// A folder is no longer hidden once a file in it is passed.
bool is_settled(const TaskSource& task, const std::string& name, const fs::path& file,
                const fs::path& folder) {
    const auto is_it = [&](const std::string& other) {
        const auto found = find_users_file(other, folder);
        return other == name || (found && normal(*found) == normal(file));
    };
    const auto is_in_it = [&](const PassedFile& passed) {
        const auto found = find_users_file(passed.names.front(), folder);
        return fs::is_directory(file) && found && normal(*found).string().starts_with(normal(file).string());
    };
    return std::ranges::any_of(task.hidden, is_it) || std::ranges::any_of(task.files, is_in_it);
}

}  // namespace

std::optional<fs::path> find_users_file(const std::string& name, const fs::path& folder) {
    for (const auto& file : {folder / expand_home(name), fs::absolute(expand_home(name))}) {
        if (std::error_code ignored; fs::exists(file, ignored)) return file.lexically_normal();
    }
    return std::nullopt;
}

std::optional<std::string> hidden_from(const TaskSource& task, const fs::path& folder) {
    if (!task.needs) return std::nullopt;
    std::vector<std::string> names;
    std::string flags;
    for (const auto& name : task.needs->missing_files) {
        const auto file = find_users_file(name, folder);
        if (!file || is_settled(task, name, *file, folder)) continue;
        names.push_back((fs::is_directory(*file) ? "the folder " : "the file ") + name);
        flags += " --file " + file->string();
    }
    for (const auto& name : task.needs->missing_variables) {
        if (std::getenv(name.c_str()) == nullptr || std::ranges::count(task.hidden, name) > 0) continue;
        names.push_back("the variable " + name);
        flags += " --env " + name;
    }
    if (names.empty()) return std::nullopt;
    return fmt::format(
        "it asks for {}, which the sandbox hides. Pass it in with{}, or have the task go without by naming "
        "it "
        "to --hide",
        join(names, " and "), flags);
}

void require_nothing_hidden(const TaskSource& task, const fs::path& folder) {
    if (folder.empty()) return;
    if (const auto hidden = hidden_from(task, folder)) throw InputError("{}.py: {}", task.name, *hidden);
}

}  // namespace evokernel
