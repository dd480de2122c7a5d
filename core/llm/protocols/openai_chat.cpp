// OpenAI's Chat Completions, and the many servers that follow it.
#include <nlohmann/json.hpp>

#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json chat_body(const ModelSettings& settings, const ChatRequest& request) {
    Json body{{"model", settings.model},
              {"messages", messages_of(request)},
              {"stream", true},
              {"stream_options", {{"include_usage", true}}},
              {settings.output_field, settings.max_output}};
    add_sampling(settings, body);
    if (!settings.reasoning_effort.empty()) body["reasoning_effort"] = settings.reasoning_effort;
    return body;
}

void read_chat_usage(const Json& usage, StreamedReply& reply) {
    if (!usage.is_object() || usage.empty()) return;
    reply.input_tokens = count_field(usage, {"prompt_tokens"});
    reply.output_tokens = count_field(usage, {"completion_tokens"});
    add_hidden_output(count_field(usage, {"total_tokens"}),
                      count_field(usage, {"completion_tokens_details", "reasoning_tokens"}), reply);
    reply.written_tokens = count_field(usage, {"prompt_tokens_details", "cache_write_tokens"});
    reply.cached_tokens = count_field(usage, {"prompt_tokens_details", "cached_tokens"});
    if (!reply.cached_tokens) reply.cached_tokens = count_field(usage, {"prompt_cache_hit_tokens"});
}

Ending ending_of(const std::string& reason) {
    for (const auto* whole : {"stop", "eos", "eos_token", "end_turn", "stop_sequence"}) {
        if (reason == whole) return Ending::Whole;
    }
    if (reason == "length" || reason == "max_tokens" || reason == "model_length") return Ending::Truncated;
    if (reason == "content_filter" || reason == "tool_calls") throw declined(reason);
    throw Fault{.message = "the server ended the reply early: " + reason};
}

void read_chat_event(const Json& event, StreamedReply& reply) {
    read_chat_usage(field(event, {"usage"}), reply);
    for (const auto& choice : field(event, {"choices"})) {
        if (count_field(choice, {"index"}) > 0) continue;
        const auto& message = field(choice, {field(choice, {"delta"}).is_object() ? "delta" : "message"});
        if (!text_field(message, {"refusal"}).empty()) throw declined("refusal");
        reply.text += text_field(message, {"content"}) + text_of_parts(field(message, {"content"}), "text");
        if (const auto reason = text_field(choice, {"finish_reason"}); !reason.empty())
            reply.ending = ending_of(reason);
    }
}

}  // namespace

const ChatProtocol kOpenAiChat{"/chat/completions", chat_body, read_chat_event};

}  // namespace evokernel::llm
