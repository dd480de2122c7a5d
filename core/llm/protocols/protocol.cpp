#include "core/llm/protocols/protocol.h"

#include "core/llm/fields.h"

namespace evokernel::llm {

Json messages_of(const ChatRequest& request) {
    auto messages = Json::array();
    if (!request.system.empty()) messages.push_back({{"role", "system"}, {"content", request.system}});
    messages.push_back({{"role", "user"}, {"content", request.user}});
    for (const auto& round : request.rounds) {
        auto& said = messages.emplace_back(round.calls.empty() ? Json() : Json::parse(round.verbatim));
        said["role"] = "assistant";
        said["content"] = round.text;
        for (const auto& call : round.calls)
            messages.push_back({{"role", "tool"}, {"tool_call_id", call.id}, {"content", call.result}});
        if (!round.response.empty()) messages.push_back({{"role", "user"}, {"content", round.response}});
    }
    return messages;
}

Json function_of(const ToolSpec& tool, const char* schema_field) {
    return {{"name", tool.name},
            {"description", tool.description},
            {schema_field,
             {{"type", "object"},
              {"properties", {{tool.parameter, {{"type", "string"}}}}},
              {"required", Json::array({tool.parameter})}}}};
}

void add_functions(const ChatRequest& request, Json& body) {
    for (const auto& tool : request.tools)
        body["tools"].push_back({{"type", "function"}, {"function", function_of(tool, "parameters")}});
}

std::vector<ToolCall> function_calls_in(const Json& message) {
    std::vector<ToolCall> calls;
    for (const auto& call : field(message, {"tool_calls"})) {
        calls.push_back({text_field(call, {"id"}), text_field(call, {"function", "name"}),
                         argument_in(field(call, {"function", "arguments"}))});
    }
    return calls;
}

std::string argument_in(const Json& arguments) {
    const auto object = arguments.is_string() ? parse_input(arguments.get<std::string>()) : arguments;
    if (!object.is_object()) return arguments.is_string() ? arguments.get<std::string>() : "";
    if (object.empty()) return "";
    return object.front().is_string() ? object.front().get<std::string>() : dump(object.front());
}

void append_to(Json& text, const std::string& piece) {
    if (!text.is_string()) text = "";
    text.get_ref<std::string&>() += piece;
}

void add_effort(const ModelSettings& settings, const Json& usual, Json& body) {
    if (settings.reasoning_effort.empty()) return;
    const auto own = settings.efforts.find(settings.reasoning_effort);
    body.merge_patch(own == settings.efforts.end() ? usual : Json::parse(own->second));
}

void add_hidden_output(std::optional<std::int64_t> total, std::optional<std::int64_t> thinking,
                       StreamedReply& reply) {
    auto& output = reply.output_tokens;
    if (output && thinking > output) *output += *thinking;
    if (total && reply.input_tokens && *total > *reply.input_tokens)
        output = std::max(output.value_or(0), *total - *reply.input_tokens);
}

void add_sampling(const ModelSettings& settings, Json& object) {
    if (settings.temperature) object["temperature"] = *settings.temperature;
    if (settings.top_p) object["top_p"] = *settings.top_p;
    if (settings.top_k) object["top_k"] = *settings.top_k;
}

}  // namespace evokernel::llm
