#include "core/task/task_files.h"

#include <set>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/task/reading/neighbours.h"
#include "core/task/reading/passing.h"

namespace evokernel {
namespace {

/// The first part of each module name in `text`'s import statements.
std::set<std::string> imported_names(std::string_view text) {
    std::set<std::string> names;
    const auto add = [&](std::string_view rest) {
        names.emplace(rest.substr(0, rest.find_first_of(" \t.#;")));
    };
    for (const auto raw_line : split(text, '\n')) {
        const auto line = trim(raw_line);
        if (line.starts_with("from ")) add(trim(line.substr(5)));
        if (!line.starts_with("import ")) continue;
        for (const auto part : split(line.substr(7), ',')) add(trim(part));
    }
    std::erase_if(names, [](const std::string& name) { return name.empty() || contains(name, "/"); });
    return names;
}

/// The folder's Python files, less those that another of them imports.
std::vector<fs::path> tasks_in(const fs::path& folder) {
    std::vector<fs::path> files;
    std::set<std::string> helpers{"__init__"};
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (lower_case(entry.path().extension().string()) != ".py" || !entry.is_regular_file()) continue;
        files.push_back(entry.path());
        if (entry.file_size() <= kTextFileLimit) helpers.merge(imported_names(read_file(entry.path())));
    }
    std::erase_if(files, [&](const fs::path& file) {
        const auto top = file.lexically_relative(folder).begin()->stem();
        return (helpers.contains(file.stem()) || helpers.contains(top)) &&
               !contains(read_file(file), "get_inputs");
    });
    if (files.empty()) throw InputError("{}: the folder holds no .py task", folder.string());
    std::ranges::sort(files,
                      [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return files;
}

}  // namespace

std::vector<std::string> sample_names() {
    std::vector<std::string> names;
    for (const auto& file : paths::resources_in("tasks")) {
        if (file.extension() == ".py") names.push_back(file.stem());
    }
    return names;
}

std::vector<fs::path> find_task_files(const std::string& name) {
    if (fs::is_regular_file(name)) return {name};
    const auto samples = sample_names();
    if (std::ranges::find(samples, name) != samples.end()) return {paths::resource("tasks/" + name + ".py")};
    if (fs::is_directory(name)) return tasks_in(name);
    throw InputError("{}: no such file or sample. The samples are: {}", name, join(samples, ", "));
}

TaskSource read_task(const fs::path& file, const Passed& passed) {
    TaskSource task{.name = file.stem(),
                    .text = read_text_file(file),
                    .folder = fs::absolute(file).lexically_normal().parent_path()};
    task.modules = used_modules(task, task.folder);
    pass_in(passed, task);
    return task;
}

}  // namespace evokernel
