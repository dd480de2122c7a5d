#include "core/backend/ascend/project/description.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/backend/ascend/project/names.h"
#include "core/base/text.h"
#include "core/domain/json.h"

namespace evokernel {
namespace {

std::string identifier(const Json& text) { return identifier_from(text.get<std::string>()); }

std::string scalar_type(const std::string& kind, int bytes) {
    if (kind == "b") return "bool";
    if (kind == "f") return bytes == sizeof(float) ? "float" : "double";
    return fmt::format("{}int{}_t", kind == "u" ? "u" : "", 8 * bytes);
}

TilingMember structure_from(const Json& json) {
    TilingMember structure{.type = identifier(json.at("name")), .file = json.at("file")};
    for (const auto& field : json.at("fields")) {
        auto member = field.contains("structure")
                          ? structure_from(field["structure"])
                          : TilingMember{.type = scalar_type(field.at("kind"), field.at("bytes"))};
        member.name = identifier(field.at("name"));
        member.count = field.at("count");
        structure.members.push_back(std::move(member));
    }
    return structure;
}

OperatorDescription operator_from(const Json& json) {
    OperatorDescription result{
        .type = identifier(json.at("type")), .chips = json.at("chips"), .has_tiling = json.at("has_tiling")};
    for (const auto* side : {"inputs", "outputs"}) {
        for (const auto& tensor : json.at(side)) result.tensors.push_back(identifier(tensor.at("name")));
    }
    for (const auto& output : json.at("outputs"))
        result.writes_shapes |= output.at("shaped_by_kernel").get<bool>();
    for (const auto& variant : json.at("variants")) {
        auto& forms = result.variants.emplace_back();
        for (std::size_t i = 0; i < result.tensors.size(); ++i)
            forms.push_back({variant.at(i).at("type"), variant.at(i).at("format")});
    }
    return result;
}

}  // namespace

HostDescription::HostDescription(std::string answer) : json(std::move(answer)) {
    const auto all = Json::parse(json);
    for (const auto& definition : all.at("operators")) operators.push_back(operator_from(definition));
    for (const auto& [name, structure] : all.at("tilings").items()) tilings[name] = structure_from(structure);
    for (const auto& instance : all.at("templates")) {
        std::vector<std::string> arguments;
        for (const auto& argument : instance.at("arguments"))
            arguments.emplace_back(argument.is_string()
                                       ? std::string(type_names(argument.get<std::string>()).device)
                                       : std::to_string(argument.get<std::uint64_t>()));
        templates.push_back({instance.at("key"), join(arguments, ", "), instance.value("kernel_type", -1)});
    }
}

std::string KernelChoice::symbol() const {
    return fmt::format("evokernel_launch_{}_{}_{}", operator_index, variant, key);
}

}  // namespace evokernel
