// OpenAI's Responses.
#include <nlohmann/json.hpp>

#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json responses_input(const ChatRequest& request) {
    if (request.rounds.empty()) return request.user;
    auto input = Json::array({{{"role", "user"}, {"content", request.user}}});
    for (const auto& round : request.rounds) {
        if (round.calls.empty()) input.push_back({{"role", "assistant"}, {"content", round.text}});
        for (const auto& item : round.calls.empty() ? Json() : Json::parse(round.verbatim))
            input.push_back(item);
        for (const auto& call : round.calls)
            input.push_back(
                {{"type", "function_call_output"}, {"call_id", call.id}, {"output", call.result}});
        if (!round.response.empty()) input.push_back({{"role", "user"}, {"content", round.response}});
    }
    return input;
}

Json responses_body(const ModelSettings& settings, const ChatRequest& request) {
    Json body{{"model", settings.model},
              {"input", responses_input(request)},
              {"stream", true},
              {"store", false},
              {"max_output_tokens", settings.max_output}};
    if (!request.system.empty()) body["instructions"] = request.system;
    add_sampling(settings, body);
    add_effort(settings, {{"reasoning", {{"effort", settings.reasoning_effort}}}}, body);
    for (const auto& tool : request.tools)
        body["tools"].emplace_back(function_of(tool, "parameters"))["type"] = "function";
    // Nothing is stored, so the reasoning must travel with the dialogue.
    if (!request.tools.empty()) body["include"] = Json::array({"reasoning.encrypted_content"});
    return body;
}

std::vector<ToolCall> responses_calls(const Json& output) {
    std::vector<ToolCall> calls;
    for (const auto& item : output) {
        if (text_field(item, {"type"}) == "function_call")
            calls.push_back({text_field(item, {"call_id"}), text_field(item, {"name"}),
                             argument_in(field(item, {"arguments"}))});
    }
    return calls;
}

void read_ending(const Json& response, std::string_view status, StreamedReply& reply) {
    const auto& usage = field(response, {"usage"});
    reply.input_tokens = count_field(usage, {"input_tokens"});
    reply.output_tokens = count_field(usage, {"output_tokens"});
    add_hidden_output(count_field(usage, {"total_tokens"}),
                      count_field(usage, {"output_tokens_details", "reasoning_tokens"}), reply);
    reply.cached_tokens = count_field(usage, {"input_tokens_details", "cached_tokens"});
    reply.written_tokens = count_field(usage, {"input_tokens_details", "cache_write_tokens"});

    std::string whole_text;
    for (const auto& item : field(response, {"output"})) {
        whole_text += text_of_parts(field(item, {"content"}), "output_text");
        for (const auto& part : field(item, {"content"})) {
            if (text_field(part, {"type"}) == "refusal")
                throw declined("refusal: " + text_field(part, {"refusal"}));
        }
    }
    if (reply.text.empty()) reply.text = whole_text;
    reply.kept = field(response, {"output"});

    const auto reason = text_field(response, {"incomplete_details", "reason"});
    if (status == "incomplete" && reason == "content_filter") throw declined(reason);
    if (status != "completed" && status != "incomplete")
        throw Fault{.message = fmt::format("the response ended as '{}'", status)};
    reply.ending = status == "completed" ? Ending::Whole : Ending::Truncated;
    reply.is_over = true;
}

void read_responses_event(const Json& event, StreamedReply& reply) {
    const auto type = text_field(event, {"type"});
    if (type == "response.output_text.delta") {
        reply.text += text_field(event, {"delta"});
    } else if (type == "response.completed" || type == "response.incomplete" || type == "response.failed") {
        const auto status = text_field(event, {"response", "status"});
        read_ending(field(event, {"response"}), status.empty() ? type.substr(type.find('.') + 1) : status,
                    reply);
    } else if (text_field(event, {"object"}) == "response") {
        read_ending(event, text_field(event, {"status"}), reply);
    }
}

}  // namespace

const ChatProtocol kOpenAiResponses{"/responses", responses_body, read_responses_event, responses_calls};

}  // namespace evokernel::llm
