#include "core/backend/ascend/project/layout.h"

#include <algorithm>
#include <set>

#include "core/base/files.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

using Words = std::vector<std::string>;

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

}  // namespace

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
        const auto owner = path.starts_with(root + "op_host/")     ? Part::Host
                           : path.starts_with(root + "op_kernel/") ? Part::Device
                                                                   : Part::Binding;
        const bool is_shared = is_header(path) && (part != Part::Binding || owner == part);
        if (is_shared || (owner == part && (part != Part::Binding || is_cpp_source(path))))
            chosen[path] = text;
    }
    return chosen;
}

ProjectLayout::ProjectLayout(ProjectFiles project) : files(std::move(project)) {
    if (const auto roots = project_roots(files); !roots.empty()) root = roots.front();
    for (const auto& [path, text] : files) {
        const fs::path file(path);
        if (path.starts_with(root + "op_kernel/")) {
            if (file.filename() != "CMakeLists.txt") device_files.push_back(path);
        } else if (path.starts_with(root + "op_host/")) {
            if (is_cpp_source(path) && file.parent_path() == root + "op_host") host_sources.push_back(path);
        } else if (is_cpp_source(path)) {
            binding_sources.push_back(path);
        } else if (file.filename() == kWiringFile) {
            wiring = path;
        } else if (file.extension() == ".py" && (model.empty() || defines_model(text))) {
            model = path;
        }
    }
    host_options = options_in(files, root, "op_host");
    device_options = options_in(files, root, "op_kernel");
}

}  // namespace evokernel
