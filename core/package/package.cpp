#include "core/package/package.h"

#include <nlohmann/json.hpp>

#include "core/backend/self_inclusion.h"
#include "core/backend/target.h"
#include "core/backend/task_header.h"
#include "core/base/base64.h"
#include "core/base/paths.h"
#include "core/package/manifest.h"

namespace evokernel {
namespace {

/// The passed files that the task finds from its own folder. It finds the others where the user has them.
std::map<fs::path, const PassedFile*> files_beside(const TaskSource& task) {
    std::map<fs::path, const PassedFile*> beside;
    for (const auto& file : task.files) {
        for (const auto& name : file.names) {
            if (!name.starts_with('/') && !name.starts_with("~/"))
                beside[fs::path(name).lexically_normal()] = &file;
        }
    }
    return beside;
}

/// Deep enough for every file that the task reaches by "..".
fs::path task_folder(const TaskSource& task) {
    std::ptrdiff_t depth = 0;
    for (const auto& [name, file] : files_beside(task))
        depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
    fs::path folder = "original";
    for (; depth > 0; --depth) folder /= "task";
    return folder;
}

Json describe_original(const TaskSource& task) {
    auto asked = task.needs ? task.needs->missing_variables : std::vector<std::string>();
    for (const auto& [name, value] : task.variables) asked.push_back(name);
    return {{"folder", task_folder(task).string()},
            {"has_files", !files_beside(task).empty()},
            {"variables", task.variables},
            {"asked_variables", asked}};
}

/// The task's own Python, and its files. What it makes on a named device goes to the kernel's.
ExportFiles original_files(const Problem& problem, const std::string& device_type) {
    const auto folder = task_folder(problem.task);
    ExportFiles files;
    for (const auto& [name, file] : files_beside(problem.task))
        files[(folder / name).lexically_normal()] = from_base64(file->base64);
    auto sources = problem.runnable.modules;
    sources["evokernel_task.py"] = problem.runnable.text;
    for (const auto& [path, text] : sources)
        files[folder / path] =
            replace_all(text, fmt::format("'{}'", kHostDevice), fmt::format("'{}'", device_type)) + "\n";
    return files;
}

}  // namespace

ExportFiles kernel_files(const ExportedKernel& kernel) {
    const auto file = find_target(kernel.problem.target).candidate_file();
    return {{file, portable_source(kernel.attempt.candidate.source.text(), file)},
            {"task.h", task_header(kernel.problem)}};
}

ExportFiles package_files(const ExportedKernel& kernel, const std::string& device_type, bool falls_back) {
    auto description = manifest(kernel, ExportForm::Torch);
    description.update({{"fallback", falls_back},
                        {"device_type", device_type},
                        {"original", describe_original(kernel.problem.task)}});
    auto files = kernel_files(kernel);
    files[kManifestFile] = dump(description, 2) + "\n";
    for (const auto& evaluation : kernel.evaluation) {
        const fs::path folder = description.at("evaluation").value("folder", "");
        for (auto& [name, text] : kernel_files(evaluation)) files[folder / name] = std::move(text);
    }
    for (const auto& entry : fs::directory_iterator(paths::shared("python") / "evokernel_runtime")) {
        if (entry.is_regular_file()) files["runtime" / entry.path().filename()] = read_file(entry.path());
    }
    files.merge(original_files(kernel.problem, device_type));
    return files;
}

}  // namespace evokernel
