#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/format/python_strings.h"
#include "core/backend/ascend/project/names.h"
#include "core/base/text.h"

namespace evokernel {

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
