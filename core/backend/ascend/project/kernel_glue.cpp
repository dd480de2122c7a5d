#include "core/backend/ascend/project/kernel_glue.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/backend/ascend/project/names.h"

namespace evokernel {
namespace {

/// The library's own structures, whose headers are outside the project, are on the device already.
void define(const TilingMember& structure, std::set<std::string>& defined, std::string& text) {
    if (structure.file.empty() || structure.file.starts_with('/') || !defined.insert(structure.type).second)
        return;
    for (const auto& member : structure.members) define(member, defined, text);
    text += fmt::format("struct {} {{\n", structure.type);
    for (const auto& member : structure.members) {
        text += fmt::format("    {} {}{}{{}};\n", member.type, member.name,
                            member.count == 0 ? "" : fmt::format("[{}]", member.count));
    }
    text += "};\n";
}

}  // namespace

std::string kernel_prelude(const HostDescription& host, const KernelChoice& choice, bool defines_tiling) {
    const auto& definition = host.operators.at(choice.operator_index);
    auto text = fmt::format(
        "#include \"kernel_operator.h\"\n#include \"project_macros.h\"\n#define TILING_KEY_VAR {}UL\n",
        choice.key);
    for (std::size_t i = 0; i < definition.tensors.size(); ++i) {
        auto name = definition.tensors[i];
        std::ranges::transform(name, name.begin(), ::toupper);
        const auto& form = definition.variants.at(choice.variant)[i];
        const auto& type = type_names(form.type);
        text += fmt::format("#define DTYPE_{0} {1}\n#define ORIG_DTYPE_{0} {2}\n#define FORMAT_{0} {3}\n",
                            name, type.device, type.graph, form.format);
    }
    if (defines_tiling) return text;
    std::set<std::string> defined;
    for (const auto& [name, structure] : host.tilings) {
        if (name.starts_with(definition.type)) define(structure, defined, text);
    }
    auto chosen = host.tilings.find(fmt::format("{}_{}", definition.type, choice.key));
    if (chosen == host.tilings.end()) chosen = host.tilings.find(definition.type);
    if (chosen != host.tilings.end())
        text += fmt::format("using RegisteredTilingData = {};\n", chosen->second.type);
    return text;
}

std::string kernel_entry(const HostDescription& host, const KernelChoice& choice, const std::string& file,
                         const std::string& entry) {
    const auto& tensors = host.operators.at(choice.operator_index).tensors;
    std::string arguments;
    for (std::size_t i = 0; i < tensors.size(); ++i)
        arguments += fmt::format("/*{}*/ call.tensors[{}], ", tensors[i], i);
    if (host.operators.at(choice.operator_index).writes_shapes)
        arguments += fmt::format("/*shapes*/ call.tensors[{}], ", tensors.size());
    const auto instance = std::ranges::find(host.templates, choice.key, &TemplateInstance::key);
    const bool is_template = instance != host.templates.end();
    const auto type =
        is_template && instance->kernel_type >= 0
            ? fmt::format("KERNEL_TASK_TYPE_DEFAULT(KernelMetaType({})); ", instance->kernel_type)
            : "";
    return fmt::format(R"(#include "{}"
#include "project_launch.h"
extern "C" [[gnu::weak]] void evokernel_absent() {{ __builtin_trap(); }}
extern "C" void {}(const evokernel_emu::OperatorCall& evokernel_call) {{
    const auto evokernel_kernel = [](const evokernel_emu::OperatorCall& call) {{
        evokernel_emu::begin_operator(call);
        {}{}({}call.workspace, call.tiling);
    }};
    evokernel_emu::launch(evokernel_kernel, evokernel_call.blocks, nullptr, nullptr)(evokernel_call);
}}
)",
                       file, choice.symbol(), type,
                       is_template ? fmt::format("{}<{}>", entry, instance->arguments) : entry, arguments);
}

}  // namespace evokernel
