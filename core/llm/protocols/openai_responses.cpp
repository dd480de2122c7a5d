// OpenAI's Responses.
#include <nlohmann/json.hpp>

#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json responses_body(const ModelSettings& settings, const ChatRequest& request) {
    Json body{{"model", settings.model},
              {"input", request.user},
              {"stream", true},
              {"store", false},
              {"max_output_tokens", settings.max_output}};
    if (!request.system.empty()) body["instructions"] = request.system;
    add_sampling(settings, body);
    if (!settings.reasoning_effort.empty()) body["reasoning"] = {{"effort", settings.reasoning_effort}};
    return body;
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
            if (text_field(part, {"type"}) == "refusal") throw declined("refusal");
        }
    }
    if (reply.text.empty()) reply.text = whole_text;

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

const ChatProtocol kOpenAiResponses{"/responses", responses_body, read_responses_event};

}  // namespace evokernel::llm
