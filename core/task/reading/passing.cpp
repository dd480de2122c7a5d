#include "core/task/reading/passing.h"

#include <cstdlib>
#include <set>

#include "core/base/base64.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/task/hidden.h"

namespace evokernel {
namespace {

constexpr std::uintmax_t kMostBytes = 32 << 20;
constexpr std::size_t kMostFiles = 200;
constexpr int kMostFoldersUp = 7;  // as many as the bridge puts above the task's

std::set<fs::path> files_named(const std::vector<std::string>& names, const fs::path& folder) {
    std::set<fs::path> files;
    std::uintmax_t bytes = 0;
    for (const auto& name : names) {
        const auto add = [&](const fs::path& file) {
            if (files.insert(file.lexically_normal()).second) bytes += fs::file_size(file);
            if (bytes > kMostBytes || files.size() > kMostFiles) {
                throw InputError("--file {}: a task may be passed {} files, of {} in all", name, kMostFiles,
                                 format_bytes(kMostBytes));
            }
        };
        const auto path = fs::exists(name) ? fs::absolute(name) : find_users_file(name, folder).value_or("");
        if (fs::is_regular_file(path)) {
            add(path);
            continue;
        }
        if (!fs::is_directory(path)) throw InputError("--file {}: there is no such file or folder", name);
        for (fs::recursive_directory_iterator entry(path); entry != end(entry); ++entry) {
            const auto last = entry->path().filename().string();
            if (last.starts_with('.') || last == "__pycache__")
                entry.disable_recursion_pending();
            else if (entry->is_regular_file() && !last.ends_with(".py"))
                add(entry->path());
        }
    }
    return files;
}

int folders_up(const fs::path& path) { return static_cast<int>(std::ranges::count(path, fs::path(".."))); }

void add_variable(const std::string& setting, TaskSource& task) {
    const auto equals = setting.find('=');
    const auto name = setting.substr(0, equals);
    const char* value = equals == std::string::npos ? std::getenv(name.c_str()) : &setting[equals + 1];
    if (name.empty()) throw InputError("--env {}: write it as NAME or NAME=VALUE", setting);
    if (value == nullptr) throw InputError("--env {0}: it is not set; give it a value, as in {0}=1", name);
    task.variables[name] = value;
}

}  // namespace

void pass_in(const Passed& passed, TaskSource& task) {
    const auto files = files_named(passed.files, task.folder);
    // It is not yet known how the task names a file, so each gets every name that it could have.
    const auto home = expand_home("~/");
    std::set<fs::path> taken;
    for (const auto& file : files) taken.insert(file.lexically_relative(task.folder));
    for (const auto& file : files) {
        std::vector<std::string> names;
        if (const auto name = file.lexically_relative(task.folder); folders_up(name) <= kMostFoldersUp)
            names.push_back(name);
        if (const auto name = file.lexically_relative(fs::current_path());
            folders_up(name) <= kMostFoldersUp && taken.insert(name).second)
            names.push_back(name);
        if (const auto name = file.lexically_relative(home); !name.empty() && folders_up(name) == 0)
            names.push_back("~" / name);
        names.push_back(file);
        task.files.push_back({std::move(names), to_base64(read_file(file))});
    }
    for (const auto& setting : passed.variables) add_variable(setting, task);
    task.hidden = passed.hidden;
}

}  // namespace evokernel
