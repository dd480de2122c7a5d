#include "core/backend/ascend/format/repository.h"

#include <algorithm>

#include "core/backend/ascend/project/header_names.h"
#include "core/backend/ascend/project/layout.h"
#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr int kMostLevelsUp = 6;

/// A checkout's top, or else the highest folder above that has a CMakeLists.txt. Empty if there is neither.
fs::path repository_above(const fs::path& folder) {
    fs::path top;
    auto above = folder;
    for (int level = 0; level <= kMostLevelsUp && above.has_relative_path();
         ++level, above = above.parent_path()) {
        if (fs::exists(above / ".git")) return level == 0 ? "" : above;
        if (level > 0 && fs::exists(above / "CMakeLists.txt")) top = above;
    }
    return top;
}

/// Sorted. Links are left out, since they may lead out of the repository.
std::vector<std::string> sources_under(const fs::path& top) {
    std::vector<std::string> paths;
    fs::recursive_directory_iterator entry(top, fs::directory_options::skip_permission_denied);
    for (; entry != end(entry); ++entry) {
        const auto name = entry->path().filename().string();
        if (name.starts_with('.') || name == "build" || name == "build_out")
            entry.disable_recursion_pending();
        if (is_cpp(name) && !entry->is_symlink() && entry->is_regular_file())
            paths.push_back(entry->path().lexically_relative(top));
    }
    std::ranges::sort(paths);
    return paths;
}

/// The source that defines what a shared header declares: one of its name, in a folder of the same name.
std::string source_of(const std::vector<std::string>& paths, const fs::path& header) {
    const auto name = (header.parent_path().filename() / header.stem()).string() + ".cpp";
    const auto found = find_included(paths, header, name);
    return contains(found, "/op_kernel/") ? "" : found;
}

}  // namespace

ProjectFiles with_shared_files(const fs::path& folder, ProjectFiles files) {
    const auto place = fs::canonical(folder);
    const auto top = repository_above(place);
    if (top.empty()) return files;
    const auto prefix = place.lexically_relative(top).string() + "/";
    ProjectFiles all;
    for (const auto& [path, text] : files) all[prefix + path] = text;
    const auto own = mapped(all, &ProjectFiles::value_type::first);

    std::optional<std::vector<std::string>> everything;
    const auto read = [&](const std::string& path) {
        return all.contains(path) ? all[path] : all[path] = read_text_file(top / path);
    };
    const auto find = [&](const std::string& from, const std::string& name) {
        if (auto found = find_included(own, from, name); !found.empty() && from.starts_with(prefix))
            return found;
        if (!is_cpp(name) || is_stood_in_for(name)) return std::string();
        if (!everything) everything = sources_under(top);
        return find_included(*everything, from, name);
    };
    const ProjectLayout layout(all);
    follow_includes(layout.host_sources, read, find);
    std::vector<std::string> definitions;
    for (const auto& [path, text] : all) {
        if (const auto source = path.starts_with(prefix) ? "" : source_of(*everything, path); !source.empty())
            definitions.push_back(source);
    }
    follow_includes(definitions, read, find);
    follow_includes(layout.device_files, read, find);
    return all.size() == files.size() ? files : all;
}

}  // namespace evokernel
