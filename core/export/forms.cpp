#include "core/export/forms.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <set>

#include "core/backend/language/blanks.h"
#include "core/backend/language/language.h"
#include "core/backend/target.h"
#include "core/backend/tokens.h"
#include "core/base/paths.h"
#include "core/domain/authorship.h"
#include "core/domain/stamp.h"
#include "core/domain/varying.h"
#include "core/domain/verdict_text.h"
#include "core/package/manifest.h"
#include "core/package/package.h"

namespace evokernel {
namespace {

std::string signature_rows(const Problem& problem) {
    std::string rows;
    for (const auto* tensors : {&problem.inputs, &problem.outputs}) {
        for (const auto& tensor : *tensors) {
            rows += fmt::format("| `{}` | {} | {} | `{}` |\n", tensor.name, name_of(tensor.role),
                                name_of(tensor.dtype), format_extents(tensor));
        }
    }
    return rows;
}

std::string byte_counts(const std::vector<TensorSpec>& tensors) {
    std::vector<std::string> counts;
    counts.reserve(tensors.size());
    for (const auto& tensor : tensors) counts.push_back(std::to_string(tensor.bytes()));
    return join(counts, ", ");
}

Blanks common_blanks(const ExportedKernel& kernel) {
    const auto& problem = kernel.problem;
    return {{"package", package_name(problem)},
            {"short_name", short_name(problem)},
            {"provenance", "- " + join(provenance(kernel), "\n- ")},
            {"signature", signature_rows(problem)},
            {"compiler", find_target(problem.target).destination.compiler},
            {"kernel_file", find_target(problem.target).candidate_file()}};
}

/// What the original needs that the package does not hold, as a paragraph.
std::string outside_needs(const TaskSource& task) {
    std::set<std::string> needs;
    for (const auto& file : task.files) {
        for (const auto& name : file.names) {
            if (name.starts_with('/') || name.starts_with("~/")) needs.insert("the file `" + name + "`");
        }
    }
    for (const auto& [path, hash] : task.needs.value_or(TaskNeeds()).libraries) {
        needs.insert(path.starts_with('/')
                         ? "the file `" + path + "`"
                         : "the library `" + path.substr(0, path.find_first_of("/.")) + "`");
    }
    return needs.empty() ? "" : fmt::format("\nThe original model also needs {}.\n", fmt::join(needs, ", "));
}

/// Gives the kernel's entry points and its constants names that no other kernel has. It is done in task.h,
/// so that the kernel's file can still be edited and verified.
void give_own_names(const std::string& name, const std::vector<std::string>& entries,
                    const std::string& kernel_file, ExportFiles& files) {
    std::string definitions;
    for (const auto& entry : entries) definitions += fmt::format("#define {0} {1}_{0}\n", entry, name);
    auto& header = files.at("task.h");
    header = replace_all(
        header, "namespace task {",
        fmt::format("#ifdef IS_THE_KERNEL\n{}#endif\n\nnamespace task::inline {} {{", definitions, name));
    if (auto& source = files.at(kernel_file); !source.starts_with(kExportOpening))
        source.insert(0, kExportOpening);
}

bool has_prepare(const ExportedKernel& kernel) {
    const auto& latency = kernel.attempt.verdict.latency;
    return kernel.is_checked() ? latency && latency->preparation
                               : contains(kernel.attempt.candidate.source.text(), "size_t prepared_bytes()");
}

/// Lines of example.cpp.
std::string shared_memory(const Problem& problem) {
    std::string lines;
    for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
        if (const auto input = problem.input_under(problem.outputs[i]))
            lines += fmt::format("    outputs[{}] = in[{}];  // a changed buffer\n", i, *input);
    }
    return lines;
}

std::string describe_evaluation(const ExportedKernel& kernel) {
    if (evaluation_folder(kernel).empty()) return "the same kernel";
    const auto& evaluation = kernel.evaluation.front();
    const auto& verdict = evaluation.attempt.verdict;
    return fmt::format("a second kernel{}; {}; {}{}",
                       is_all_generated(evaluation.attempt.candidate) ? ", by the built-in generator" : "",
                       verdict.correctness.message, describe_result(verdict),
                       evaluation.baseline ? "; " + describe_baseline(*evaluation.baseline) : "");
}

}  // namespace

std::string export_obstacle(const Problem& problem, const Attempt& attempt, ExportForm form) {
    if (!attempt.verdict.feasible())
        return fmt::format("attempt {} is not feasible, so it cannot be exported", attempt.short_commit());
    const bool is_project = attempt.candidate.source.project() != nullptr;
    if (form == ExportForm::Torch && is_project) {
        return fmt::format(
            "attempt {} is an operator project, which PyTorch calls through its own binding; use --as {}",
            attempt.short_commit(), name_of(ExportForm::Project));
    }
    if (form != ExportForm::Project) return "";
    if (find_target(problem.target).build_project == nullptr)
        return fmt::format("an operator project is {}, and this kernel is for {}",
                           language_with_projects().name, problem.target);
    return "";
}

std::vector<ExportForm> export_forms(const Problem& problem, const Attempt& attempt) {
    std::vector forms{ExportForm::Torch, ExportForm::Source, ExportForm::Project};
    std::erase_if(forms, [&](ExportForm form) { return !export_obstacle(problem, attempt, form).empty(); });
    return forms;
}

std::vector<std::string> provenance(const ExportedKernel& kernel) {
    const auto& attempt = kernel.attempt;
    const auto& verdict = attempt.verdict;
    std::vector lines{
        fmt::format("Task: {}, at sizes {}", kernel.problem.label(), kernel.problem.describe_sizes()),
        fmt::format("Commit: {}, by {}", attempt.commit, attempt.author.name),
        fmt::format("Check: {}; {}", kernel.is_checked() ? name_of(verdict.settings.check) : "none",
                    verdict.correctness.message)};
    for (const auto& part : attempt.candidate.parts) {
        if (!part.author.empty()) lines.push_back(fmt::format("Part {}: by {}", part.name, part.author));
    }
    if (verdict.latency)
        lines.push_back(fmt::format("Latency: {} on {}", describe_result(verdict), verdict.latency->device));
    if (verdict.latency && has_prepare(kernel)) {
        const auto [microseconds, bytes] = *verdict.latency->preparation;
        lines.push_back(fmt::format("Prepared weights: {}, made in {} {}, which the latency leaves out",
                                    format_bytes(bytes), format_duration(microseconds),
                                    name_of(verdict.latency->kind)));
    }
    if (kernel.baseline) lines.push_back("Speed-up: " + describe_baseline(*kernel.baseline));
    if (!kernel.evaluation.empty()) lines.push_back("For evaluation: " + describe_evaluation(kernel));
    for (const auto& note : kernel.notes) lines.push_back("Note: " + note);
    return lines;
}

ExportFiles torch_files(const ExportedKernel& kernel, const std::string& study, bool falls_back) {
    const auto& problem = kernel.problem;
    auto files = package_files(kernel, find_target(problem.target).destination.device_type, falls_back);
    const bool uses_numpy = std::ranges::any_of(files, [](const auto& file) {
        return file.first.starts_with("original/") && contains(file.second, "numpy");
    });
    files[kStudyFile] = study;
    for (const auto& file : paths::resources_in("export/package")) {
        if (file.extension() == ".py") files[file.filename().string()] = read_text_file(file);
    }
    auto blanks = common_blanks(kernel);
    blanks["identity"] = kernel_identity(kernel.attempt.candidate.source.text(), files.at("task.h"));
    blanks["dependencies"] = uses_numpy ? R"("torch>=2.4", "numpy")" : R"("torch>=2.4")";
    blanks["tensors"] = join(identifiers_of(problem.inputs), ", ");
    blanks["needs"] = outside_needs(problem.task);
    const bool prepares = has_prepare(kernel) || std::ranges::any_of(kernel.evaluation, has_prepare);
    blanks["freezing"] = prepares ? fill_blanks("templates/prepare/torch.md", blanks) : "";
    files["pyproject.toml"] = fill_blanks("templates/pyproject.toml", blanks);
    files["short_name/__init__.py"] = fill_blanks("templates/short_name.py", blanks);
    files["README.md"] = fill_blanks("templates/torch.md", blanks);
    return files;
}

ExportFiles source_files(const ExportedKernel& kernel) {
    const auto& problem = kernel.problem;
    const auto& source = kernel.attempt.candidate.source;
    auto files = kernel_files(kernel);
    files[kManifestFile] = dump(manifest(kernel, ExportForm::Source), 2) + "\n";
    if (source.project() != nullptr) return files;  // a project has no `run` for an example to call

    std::vector<std::string> names;
    std::vector<std::string> greatest;
    for (const auto& size : problem.varying) {
        names.push_back(identifier_from(size.name));
        greatest.push_back(std::to_string(size.values.back()));
    }
    const auto& destination = find_target(problem.target).destination;
    const auto name = library_name(kernel);
    const bool has_workspace =
        std::ranges::count(tokenise(source.text()), "workspace_bytes", &Token::text) > 0;
    auto blanks = common_blanks(kernel);
    blanks.insert(
        {{"varying", names.empty() ? "none does" : join(names, ", ")},
         {"sizes", join(greatest, ", ")},
         {"input_bytes", byte_counts(problem.inputs)},
         {"output_bytes", byte_counts(problem.outputs)},
         {"flags", join(export_flags(problem), " ")},
         {"shared_memory", shared_memory(problem)},
         {"library_name", name},
         {"workspace_bytes",
          fmt::format(fmt::runtime(has_workspace ? "size_t {}_workspace_bytes(const int64_t* sizes);"
                                                 : "static inline size_t {}_workspace_bytes(const int64_t* "
                                                   "sizes) {{\n    (void)sizes;\n    return 0;\n}}"),
                      name)}});
    const bool prepares = has_prepare(kernel);
    std::vector<std::string> entries{"run", "workspace_bytes"};
    if (prepares) entries.insert(entries.end(), {"prepare", "prepared_bytes"});
    for (const auto& entry : entries) blanks["entries"] += fmt::format("{}_{}; ", name, entry);
    for (const std::string piece : {"declarations.h", "names.h", "call.cpp", "source.md"})
        blanks["prepare_" + piece.substr(0, piece.find('.'))] =
            prepares ? fill_blanks("templates/prepare/" + piece, blanks) : "";
    give_own_names(name, entries, blanks.at("kernel_file"), files);
    blanks["device"] = fill_blanks("templates/device-" + destination.device_type + ".cpp", blanks);
    blanks["library"] = fill_blanks("templates/build-" + destination.device_type + ".cmake", blanks);
    for (const std::string file : {"kernel.h", "kernel.map", "example.cpp", "CMakeLists.txt"})
        files[file] = fill_blanks("templates/" + file, blanks);
    files["README.md"] = fill_blanks("templates/source.md", blanks);
    return files;
}

ExportFiles project_files(const ExportedKernel& kernel) {
    auto files = project_format().export_files(*kernel.attempt.candidate.source.project(), kernel.six_strings,
                                               common_blanks(kernel));
    files[kManifestFile] = dump(manifest(kernel, ExportForm::Project), 2) + "\n";
    return files;
}

}  // namespace evokernel
