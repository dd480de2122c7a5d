#include "app/mcp/tool.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel::mcp {
namespace {

/// Without this, Claude Code moves a result of over 50,000 characters to a file.
constexpr int kMostResultCharacters = 200000;

bool has_type(const Json& value, std::string_view type) {
    return type == "integer" ? value.is_number_integer() : type == value.type_name();
}

/// The arguments without their nulls, which agents send for what they mean to leave out.
Json checked_arguments(const Tool& tool, const Json& given) {
    if (!given.is_object() && !given.is_null()) throw InputError("the arguments must be an object");
    auto arguments = Json::object();
    std::vector<std::string> names;
    for (const auto& [name, type, description, is_required] : tool.parameters) {
        names.push_back(name);
        const bool is_given = given.contains(name) && !given[name].is_null();
        if (is_required && !is_given) throw InputError("`{}` is needed: {}", name, description);
        if (is_given && !has_type(given[name], type)) throw InputError("`{}` must be of type {}", name, type);
        if (is_given) arguments[name] = given[name];
    }
    for (const auto& entry : given.items()) {
        if (std::ranges::count(names, entry.key()) == 0)
            throw InputError("{} takes no `{}`. It takes: {}", tool.name, entry.key(), join(names, ", "));
    }
    return arguments;
}

Json text_content(const std::string& text) { return Json::array({{{"type", "text"}, {"text", text}}}); }

}  // namespace

Json Tool::listing() const {
    Json schema{{"type", "object"},
                {"properties", Json::object()},
                {"required", Json::array()},
                {"additionalProperties", false}};
    for (const auto& each : parameters) {
        auto& property =
            schema["properties"][each.name] = {{"type", each.type}, {"description", each.description}};
        if (each.type == "array") property["items"] = {{"type", "string"}};
        if (each.is_required) schema["required"].push_back(each.name);
    }
    return {{"name", name},
            {"description", description},
            {"inputSchema", schema},
            {"annotations", {{"readOnlyHint", kind != Kind::Writes}, {"destructiveHint", false}}},
            {"_meta", {{"anthropic/maxResultSizeChars", kMostResultCharacters}}}};
}

Json Tool::result_of(Call given) const try {
    given.arguments = checked_arguments(*this, given.arguments);
    const auto result = call(given);
    return {{"content", text_content(dump(result))}, {"structuredContent", result}, {"isError", false}};
} catch (const std::exception& error) {
    return {{"content", text_content(error.what())}, {"isError", true}};
}

}  // namespace evokernel::mcp
