#include "core/export/export.h"

#include <nlohmann/json.hpp>

#include <set>

#include "core/domain/json.h"
#include "core/domain/project_text.h"
#include "core/domain/verdict_text.h"
#include "core/export/manifest.h"
#include "core/target/target.h"

namespace evokernel {
namespace {

/// What earlier exports have put in `folder`.
std::set<std::string> exported_before(const fs::path& folder, const ExportFiles& files) {
    if (!fs::is_regular_file(folder / kManifestFile)) return {};
    const auto manifest = Json::parse(read_file(folder / kManifestFile), nullptr, false);
    if (!manifest.contains("commit")) return {};
    std::set<std::string> names{kManifestFile};
    for (const auto& name : manifest.value("files", Json::array())) {
        if (name.is_string()) names.insert(name.get<std::string>());
    }
    if (manifest.contains("files")) return names;
    for (const auto& [name, text] : files) {  // the first release kept no list
        if (name.starts_with("kernel.") || name.starts_with("original/") || name == "task.h" ||
            name == "model_new.py")
            names.insert(name);
    }
    return names;
}

}  // namespace

std::string export_obstacle(const Problem& problem, const Attempt& attempt, ExportForm form) {
    if (!attempt.verdict.feasible())
        return fmt::format("attempt {} is not feasible, so it cannot be exported", attempt.short_commit());
    const bool is_project = split_files(attempt.candidate.source).has_value();
    if (form == ExportForm::Torch && is_project) {
        return fmt::format(
            "attempt {} is an operator project, which PyTorch calls through its own binding; use --as "
            "ascend-project",
            attempt.short_commit());
    }
    if (form != ExportForm::AscendProject) return "";
    if (find_target(problem.target).hardware.dialect != Dialect::AscendC)
        return fmt::format("an operator project is Ascend C, and this kernel is for {}", problem.target);
    if (!is_project && !problem.varying.empty())
        return "a native kernel becomes an operator project only at fixed sizes; use --as torch, or --as "
               "source";
    return "";
}

std::vector<ExportForm> export_forms(const Problem& problem, const Attempt& attempt) {
    std::vector forms{ExportForm::Torch, ExportForm::Source, ExportForm::AscendProject};
    std::erase_if(forms, [&](ExportForm form) { return !export_obstacle(problem, attempt, form).empty(); });
    return forms;
}

std::vector<std::string> provenance(const ExportedKernel& kernel) {
    const auto& attempt = kernel.attempt;
    const auto& verdict = attempt.verdict;
    std::vector lines{
        fmt::format("Task: {}, at sizes {}", kernel.problem.label(), kernel.problem.describe_sizes()),
        fmt::format("Commit: {}, by {}", attempt.commit, attempt.author),
        fmt::format("Check: {}; {}", name_of(verdict.settings.check), verdict.correctness.message)};
    if (verdict.latency)
        lines.push_back(fmt::format("Latency: {} on {}", describe_result(verdict), verdict.latency->device));
    if (kernel.baseline) lines.push_back("Speed-up: " + describe_baseline(*kernel.baseline));
    for (const auto& note : kernel.notes) lines.push_back("Note: " + note);
    return lines;
}

std::vector<fs::path> write_export(ExportFiles files, const fs::path& folder) {
    if (fs::exists(folder) && !fs::is_directory(folder))
        throw InputError("{} is not a folder", folder.string());
    auto ours = exported_before(folder, files);
    for (const auto& [name, text] : files) {
        // A workspace may come from anyone.
        if (name.starts_with('/') || contains("/" + name + "/", "/../"))
            throw InputError("the export has a file outside its folder: {}", name);
        const auto file = folder / name;
        const bool is_same = fs::is_regular_file(file) && read_file(file) == text;
        if (fs::exists(file) && !is_same && !ours.contains(name))
            throw InputError("the export would replace {}, which no export wrote; choose another folder",
                             file.string());
        ours.insert(name);
    }
    if (files.contains(kManifestFile)) {
        auto manifest = Json::parse(files[kManifestFile]);
        manifest["files"] = ours;
        files[kManifestFile] = dump(manifest, 2) + "\n";
    }
    std::vector<fs::path> written;
    written.reserve(files.size());
    for (const auto& [name, text] : files) write_file(written.emplace_back(folder / name), text);
    return written;
}

}  // namespace evokernel
