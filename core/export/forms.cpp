#include "core/export/forms.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/domain/varying.h"
#include "core/export/blanks.h"
#include "core/export/manifest.h"
#include "core/export/project/six_string_text.h"
#include "core/target/project/layout.h"
#include "core/target/project/names.h"
#include "core/target/target.h"
#include "core/target/task_header.h"
#include "core/target/tokens.h"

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
            {"provenance", "- " + join(provenance(kernel), "\n- ")},
            {"signature", signature_rows(problem)},
            {"compiler", destination_of(problem).compiler},
            {"kernel_file", find_target(problem.target).candidate_file()}};
}

ExportFiles kernel_files(const ExportedKernel& kernel, const Json& description) {
    return {{find_target(kernel.problem.target).candidate_file(), kernel.attempt.candidate.source},
            {"task.h", task_header(kernel.problem)},
            {kManifestFile, dump(description, 2) + "\n"}};
}

/// The task's own Python. What it makes on a named device goes to the kernel's.
ExportFiles original_files(const Problem& problem) {
    auto sources = problem.runnable.modules;
    sources["evokernel_task.py"] = problem.runnable.text;
    const auto device = fmt::format("'{}'", destination_of(problem).device_type);
    ExportFiles files;
    for (const auto& [path, text] : sources)
        files["original/" + path] = replace_all(text, "'cpu'", device) + "\n";
    return files;
}

}  // namespace

ExportFiles torch_files(const ExportedKernel& kernel, bool falls_back) {
    const auto& problem = kernel.problem;
    auto description = manifest(kernel, ExportForm::Torch);
    description["fallback"] = falls_back;
    auto files = kernel_files(kernel, description);
    for (const std::string folder : {"", "runtime/"}) {
        for (const auto& file : paths::resources_in("export/package/" + folder)) {
            if (file.extension() == ".py") files[folder + file.filename().string()] = read_text_file(file);
        }
    }
    auto& results = files.at("runtime/results.py");
    results = replace_all(results, "tuple(results)  # FORM", problem.result_form);

    auto originals = original_files(problem);
    const bool uses_numpy =
        std::ranges::any_of(originals, [](const auto& file) { return contains(file.second, "numpy"); });
    files.merge(originals);

    auto blanks = common_blanks(kernel);
    blanks["identity"] = description.at("identity");
    blanks["dependencies"] = uses_numpy ? R"("torch>=2.4", "numpy")" : R"("torch>=2.4")";
    blanks["tensors"] = join(identifiers_of(problem.inputs), ", ");
    files["pyproject.toml"] = fill_blanks("templates/pyproject.toml", blanks);
    files["README.md"] = fill_blanks("templates/torch.md", blanks);
    return files;
}

ExportFiles source_files(const ExportedKernel& kernel) {
    const auto& problem = kernel.problem;
    const auto& source = kernel.attempt.candidate.source;
    auto files = kernel_files(kernel, manifest(kernel, ExportForm::Source));
    if (split_files(source)) return files;  // a project has no `run` for an example to call

    std::vector<std::string> names;
    std::vector<std::string> greatest;
    for (const auto& size : problem.varying) {
        names.push_back(identifier_from(size.name));
        greatest.push_back(std::to_string(size.values.back()));
    }
    const auto destination = destination_of(problem);
    const bool has_workspace = std::ranges::count(tokenise(source), "workspace_bytes", &Token::text) > 0;
    auto blanks = common_blanks(kernel);
    blanks.insert({{"varying", names.empty() ? "none does" : join(names, ", ")},
                   {"sizes", join(greatest, ", ")},
                   {"input_bytes", byte_counts(problem.inputs)},
                   {"output_bytes", byte_counts(problem.outputs)},
                   {"flags", join(destination.flags, " ")},
                   {"workspace_bytes", has_workspace ? "size_t workspace_bytes(const int64_t* sizes);"
                                                     : "static inline size_t workspace_bytes(const int64_t* "
                                                       "sizes) {\n    (void)sizes;\n    return 0;\n}"}});
    blanks["device"] = fill_blanks("templates/device-" + destination.device_type + ".cpp", blanks);
    blanks["library"] = fill_blanks("templates/build-" + destination.device_type + ".cmake", blanks);
    for (const std::string name : {"kernel.h", "example.cpp", "CMakeLists.txt"})
        files[name] = fill_blanks("templates/" + name, blanks);
    files["README.md"] = fill_blanks("templates/source.md", blanks);
    return files;
}

ExportFiles project_files(const ExportedKernel& kernel) {
    const ProjectLayout layout(split_files(kernel.attempt.candidate.source).value());
    auto files = layout.files;
    const auto type = operator_type_of(layout);
    const auto description = description_file_of(layout);
    auto blanks = common_blanks(kernel);
    blanks.insert({{"type", type},
                   {"root", layout.root},
                   {"description", description.empty() ? "YOUR_DESCRIPTION.json" : description},
                   {"six_strings", ""}});
    if (!kernel.six_strings.empty()) {
        const auto name = snake_case(type) + ".txt";
        files[name] = kernel.six_strings;
        blanks["six_strings"] = fmt::format("`{}` is the same project as a six-string file.", name);
    }
    files["README.md"] = fill_blanks("project/README.md", blanks);
    files[kManifestFile] = dump(manifest(kernel, ExportForm::AscendProject), 2) + "\n";
    return files;
}

}  // namespace evokernel
