// Anthropic's Messages.
#include <nlohmann/json.hpp>

#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json anthropic_body(const ModelSettings& settings, const ChatRequest& request) {
    Json body{{"model", settings.model},
              {"messages", messages_of({.user = request.user})},
              {"stream", true},
              {"max_tokens", settings.max_output}};
    if (!request.system.empty()) body["system"] = request.system;
    add_sampling(settings, body);
    if (settings.reasoning_effort == "none") {
        body["thinking"] = {{"type", "disabled"}};
    } else if (!settings.reasoning_effort.empty()) {
        body["thinking"] = {{"type", "adaptive"}};
        body["output_config"] = {{"effort", settings.reasoning_effort}};
    }
    return body;
}

/// Each count replaces the one before, and any may be left out. Here the input excludes the cache's share.
void read_anthropic_usage(const Json& usage, StreamedReply& reply) {
    const auto cache_share = [&] {
        return reply.cached_tokens.value_or(0) + reply.written_tokens.value_or(0);
    };
    const auto update = [&](std::optional<std::int64_t>& count, std::string_view name) {
        if (const auto given = count_field(usage, {name})) count = given;
    };
    if (reply.input_tokens) *reply.input_tokens -= cache_share();
    update(reply.input_tokens, "input_tokens");
    update(reply.cached_tokens, "cache_read_input_tokens");
    update(reply.written_tokens, "cache_creation_input_tokens");
    update(reply.output_tokens, "output_tokens");
    if (reply.input_tokens) *reply.input_tokens += cache_share();
}

void read_stop_reason(const std::string& reason, StreamedReply& reply) {
    if (reason == "end_turn" || reason == "stop_sequence")
        reply.ending = Ending::Whole;
    else if (reason == "max_tokens" || reason == "model_context_window_exceeded" || reason == "pause_turn")
        reply.ending = Ending::Truncated;
    else if (!reason.empty())
        throw declined(reason);
}

void read_anthropic_event(const Json& event, StreamedReply& reply) {
    const auto type = text_field(event, {"type"});
    read_anthropic_usage(
        type == "message_start" ? field(event, {"message", "usage"}) : field(event, {"usage"}), reply);
    if (type == "message_start") reply.is_output_provisional = true;
    if (count_field(event, {"usage", "output_tokens"})) reply.is_output_provisional = false;
    if (type == "content_block_start") reply.text += text_field(event, {"content_block", "text"});
    if (type == "content_block_delta") reply.text += text_field(event, {"delta", "text"});
    if (type == "message_delta") read_stop_reason(text_field(event, {"delta", "stop_reason"}), reply);
    if (type == "message_stop") reply.is_over = true;
    if (type == "message") {  // not streamed
        reply.text += text_of_parts(field(event, {"content"}), "text");
        read_stop_reason(text_field(event, {"stop_reason"}), reply);
    }
}

}  // namespace

const ChatProtocol kAnthropicMessages{"/v1/messages", anthropic_body, read_anthropic_event};

}  // namespace evokernel::llm
