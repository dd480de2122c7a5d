#include "core/backend/ascend/project/layout.h"

#include <algorithm>
#include <set>

#include "core/backend/ascend/project/header_names.h"
#include "core/backend/ascend/project/names.h"
#include "core/base/files.h"
#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

/// Each command of a CMake file as its name and arguments, less those that only a debug build runs.
std::vector<Words> cmake_commands(std::string_view text) {
    std::string code;
    for (const auto line : split(text, '\n')) code.append(line.substr(0, line.find('#'))).append(" ");
    std::ranges::replace_if(code, [](char c) { return c == '(' || c == '"' || c == '\t'; }, ' ');
    std::vector<Words> commands;
    bool is_debug = false;
    for (const auto command : split(code, ')')) {
        Words words;
        for (const auto word : split(command, ' ')) {
            if (!word.empty()) words.emplace_back(word);
        }
        if (words.empty()) continue;
        if (words[0] == "if" || words[0] == "else" || words[0] == "endif")
            is_debug = words[0] == "if" && contains(command, "Debug");
        if (!is_debug) commands.push_back(std::move(words));
    }
    return commands;
}

/// Empty unless `path`, as a CMake file in `folder` spells it, lies inside the project.
std::string include_option(std::string path, const std::string& root, const std::string& folder) {
    for (const auto* variable : {"${CMAKE_CURRENT_SOURCE_DIR}", "${CMAKE_CURRENT_LIST_DIR}"})
        path = replace_all(path, variable, ".");
    for (const auto* variable : {"${CMAKE_SOURCE_DIR}", "${PROJECT_SOURCE_DIR}"})
        path = replace_all(path, variable, "..");
    const auto place = (fs::path(root + folder) / path).lexically_normal();
    return place.is_absolute() || contains(path, "$") || *place.begin() == ".." ? ""
                                                                                : "-I./" + place.string();
}

Words options_in(const ProjectFiles& files, const std::string& root, const std::string& folder) {
    const auto cmake = files.find(root + folder + "/CMakeLists.txt");
    Words options;
    for (const auto& words : cmake == files.end() ? std::vector<Words>{} : cmake_commands(cmake->second)) {
        const bool lists_folders = words[0].ends_with("include_directories");
        if (!lists_folders && !words[0].ends_with("_options") && words[0] != "add_definitions") continue;
        for (const auto& word : words) {
            if (word.size() > 2 && (word.starts_with("-D") || word.starts_with("-U")) && !contains(word, "$"))
                options.push_back(word);
            if (word.starts_with("-I")) options.push_back(include_option(word.substr(2), root, folder));
            if (lists_folders && &word != words.data()) options.push_back(include_option(word, root, folder));
        }
    }
    std::erase(options, "");
    return options;
}

/// A repository's build finds its headers through folders that only its CMake files know. These are the ones
/// needed.
Words folders_searched(const ProjectFiles& files, const Words& sources) {
    Words options;
    const auto paths = mapped(files, &ProjectFiles::value_type::first);
    follow_includes(
        sources, [&](const std::string& path) { return files.at(path); },
        [&](const std::string& from, const std::string& name) {
            const auto found = find_included(paths, from, name);
            if (found.ends_with(name) &&
                fs::path(found) != (fs::path(from).parent_path() / name).lexically_normal()) {
                const auto option = "-I./" + found.substr(0, found.size() - name.size());
                if (std::ranges::count(options, option) == 0) options.push_back(option);
            }
            return found;
        });
    return options;
}

/// A hand-written aclnn layer is no part of the operator.
bool is_aclnn_layer(const std::string& path, const std::string& text) {
    return contains(path, "/op_api/") ||
           std::ranges::any_of(included_names(text), [](const std::string& name) {
               return name.starts_with("opdev/") || name.starts_with("aclnn");
           });
}

/// Whether it is the 950's form of a source that our chips have too. A repository builds one of the two.
bool is_for_later_chips(const ProjectFiles& files, const std::string& path) {
    return contains(path, "/arch35/") && (files.contains(replace_all(path, "/arch35/", "/arch32/")) ||
                                          files.contains(replace_all(path, "/arch35/", "/arch22/")));
}

}  // namespace

std::string find_included(const Words& paths, const std::string& from, const std::string& name) {
    std::string beside = (fs::path(from).parent_path() / name).lexically_normal();
    if (std::ranges::binary_search(paths, beside)) return beside;
    if (is_stood_in_for(name)) return "";
    // One in another operator's folder comes last, and then the nearest comes first.
    const auto nearness = [&](const std::string& path) {
        const auto common = static_cast<std::size_t>(std::ranges::mismatch(path, from).in1 - path.begin());
        const auto fork = path.rfind('/', common) + 1;
        bool is_anothers = false;
        for (auto end = path.find('/', fork); end != std::string::npos; end = path.find('/', end + 1)) {
            const auto host = path.substr(0, end) + "/op_host/";
            const auto first = std::ranges::lower_bound(paths, host);
            is_anothers |= first != paths.end() && first->starts_with(host);
        }
        return std::pair(!is_anothers, fork);
    };
    std::string found;
    for (const auto& path : paths) {
        if (("/" + path).ends_with("/" + name) && (found.empty() || nearness(path) > nearness(found)))
            found = path;
    }
    return found;
}

void follow_includes(Words pending, const std::function<std::string(const std::string&)>& read,
                     const std::function<std::string(const std::string&, const std::string&)>& find) {
    std::set<std::string> seen(pending.begin(), pending.end());
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const auto from = pending[next];
        for (const auto& name : included_names(read(from))) {
            if (auto found = find(from, name); !found.empty() && seen.insert(found).second)
                pending.push_back(std::move(found));
        }
    }
}

bool is_header(const std::string& path) {
    static const std::set<fs::path> endings{".h", ".hpp", ".hh", ".inc", ".inl"};
    return endings.contains(fs::path(path).extension());
}

bool is_cpp_source(const std::string& path) { return path.ends_with(".cpp") || path.ends_with(".cc"); }

bool is_binding(std::string_view source) {
    return contains(source, "PYBIND11_MODULE") || contains(source, "TORCH_LIBRARY") ||
           contains(source, "EXEC_NPU_CMD");
}

bool defines_model(std::string_view source) { return contains(source, "class ModelNew"); }

std::vector<std::string> project_roots(const ProjectFiles& files) {
    std::set<std::string> roots;
    for (const auto& [path, text] : files) {
        const auto at = std::min(("/" + path).find("/op_host/"), ("/" + path).find("/op_kernel/"));
        if (at != std::string::npos) roots.insert(path.substr(0, at));
    }
    return {roots.begin(), roots.end()};
}

ProjectFiles ProjectLayout::files_of(Part part) const {
    ProjectFiles chosen;
    for (const auto& [path, text] : files) {
        const auto owner = path.starts_with(root + "op_host/") || std::ranges::count(host_sources, path) > 0
                               ? Part::Host
                           : contains("/" + path, "/op_kernel/") ? Part::Device
                                                                 : Part::Binding;
        const bool is_shared = is_header(path) && (part != Part::Binding || owner == part);
        if (is_shared || (owner == part && (part != Part::Binding || is_cpp_source(path))))
            chosen[path] = text;
    }
    return chosen;
}

ProjectLayout::ProjectLayout(ProjectFiles project) : files(std::move(project)) {
    // Shared headers may lie in other operators' folders.
    auto roots = project_roots(files);
    std::ranges::stable_partition(roots, [&](const std::string& each) {
        return std::ranges::any_of(files, [&](const auto& file) {
            return file.first.starts_with(each + "op_host/") && contains(file.second, "OP_ADD");
        });
    });
    if (!roots.empty()) root = roots.front();
    for (const auto& [path, text] : files) {
        const fs::path file(path);
        if (path.starts_with(root + "op_kernel/")) {
            if (file.filename() != "CMakeLists.txt") device_files.push_back(path);
        } else if (path.starts_with(root + "op_host/")) {
            if (is_cpp_source(path) && !is_aclnn_layer(path, text) && !is_for_later_chips(files, path))
                host_sources.push_back(path);
        } else if (is_cpp_source(path)) {
            const bool is_shared = !path.starts_with(root) && !is_binding(text);
            if (!contains(path, "/op_kernel/")) (is_shared ? host_sources : binding_sources).push_back(path);
        } else if (file.filename() == kWiringFile) {
            wiring = path;
        } else if (file.extension() == ".py" && (model.empty() || defines_model(text))) {
            model = path;
        }
    }
    host_options = options_in(files, root, "op_host");
    device_options = options_in(files, root, "op_kernel");
    if (root.empty()) return;
    host_options = host_options + folders_searched(files, host_sources);
    device_options = device_options + folders_searched(files, device_files);
}

}  // namespace evokernel
