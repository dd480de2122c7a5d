#include <algorithm>

#include "core/backend/ascend/project/names.h"
#include "core/backend/ascend/project/python_strings.h"
#include "core/backend/ascend/project/reading.h"
#include "core/backend/tokens.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

std::string operator_type(const std::string& description, const std::string& host) {
    const auto tokens = tokenise(description);
    const auto key = std::ranges::find(tokens, "\"op\"", &Token::text);
    if (tokens.end() - key > 2 && key[2].text.size() > 2)
        return identifier_from(key[2].text.substr(1, key[2].text.size() - 2));
    const auto added = macro_arguments(host, "OP_ADD");
    return added.empty() ? "operator" : identifier_from(added.front());
}

/// The kernel's own spelling of `name`, where it has other underscores, as `pool_1d` has for `pool1d`.
std::string as_kernel_spells(const std::string& name, std::string_view kernel) {
    const auto entries = kernel_entries(kernel);
    const auto alike = std::ranges::find(entries, replace_all(name, "_", ""),
                                         [](const auto& entry) { return replace_all(entry, "_", ""); });
    return alike == entries.end() || std::ranges::count(entries, name) > 0 ? name : *alike;
}

}  // namespace

std::optional<std::string> unreplaced_skeleton(const ProjectFiles& files) {
    if (std::ranges::any_of(files, [](const auto& file) { return contains(file.second, "opInterface"); }))
        return std::nullopt;
    for (const auto& [file, description] : files) {
        if (!file.ends_with(".json")) continue;
        auto name = snake_case(operator_type(description, ""));
        for (const auto& [path, text] : files) {
            if (const auto own = path.starts_with("op_kernel/") ? as_kernel_spells(name, text) : name;
                own != name && path == "op_kernel/" + own + ".cpp")
                return name;
        }
    }
    return std::nullopt;
}

std::optional<OperatorProject> six_string_project(std::string_view text) {
    auto strings = python_strings(text);
    if (!strings.contains("kernel_src") && !strings.contains("host_operator_src")) return std::nullopt;

    // The paper's harness names the sources after the kernel, and lays them over the files that msopgen made.
    const auto name = snake_case(operator_type(strings["project_json_src"], strings["host_operator_src"]));
    const bool is_renamed = contains(strings["host_operator_src"], "opInterface");
    const auto stem = is_renamed ? name : as_kernel_spells(name, strings["kernel_src"]);
    const std::map<std::string, std::string> paths{
        {"project_json_src", name + ".json"},
        {"host_tiling_src", "op_host/" + stem + "_tiling.h"},
        {"host_operator_src", "op_host/" + stem + ".cpp"},
        {"kernel_src", "op_kernel/" + stem + ".cpp"},
        {"python_bind_src", "CppExtension/csrc/op.cpp"},
        {"model_src", "model_new.py"},
    };
    ProjectFiles files;
    for (const auto& [variable, path] : paths) {
        const bool is_present = strings.contains(variable);
        if (!trim(strings[variable]).empty() || (is_present && path.starts_with("op_")))
            files[path] = strings[variable];
    }
    return OperatorProject(files);
}

}  // namespace evokernel
