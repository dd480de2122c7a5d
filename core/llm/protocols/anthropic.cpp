// Anthropic's Messages.
#include <nlohmann/json.hpp>

#include "core/llm/faults.h"
#include "core/llm/fields.h"
#include "core/llm/protocols/protocol.h"

namespace evokernel::llm {
namespace {

Json text_block(const std::string& text) { return {{"type", "text"}, {"text", text}}; }

/// The server keeps all up to such a block, and reads it at a tenth of the price next time.
void mark_for_cache(Json& block) { block["cache_control"] = {{"type", "ephemeral"}}; }

Json anthropic_messages(const ChatRequest& request) {
    auto messages = Json::array();
    const auto add = [&](const char* role, Json blocks) {
        messages.push_back({{"role", role}, {"content", std::move(blocks)}});
    };
    add("user", Json::array({text_block(request.user)}));
    for (const auto& round : request.rounds) {
        add("assistant",
            round.calls.empty() ? Json::array({text_block(round.text)}) : Json::parse(round.verbatim));
        auto results = Json::array();
        for (const auto& call : round.calls)
            results.push_back({{"type", "tool_result"}, {"tool_use_id", call.id}, {"content", call.result}});
        if (!round.response.empty()) results.push_back(text_block(round.response));
        add("user", std::move(results));
    }
    if (!request.tools.empty()) mark_for_cache(messages.back()["content"].back());
    return messages;
}

Json anthropic_body(const ModelSettings& settings, const ChatRequest& request) {
    Json body{{"model", settings.model},
              {"messages", anthropic_messages(request)},
              {"stream", true},
              {"max_tokens", settings.max_output}};
    if (!request.system.empty()) mark_for_cache(body["system"].emplace_back(text_block(request.system)));
    for (const auto& tool : request.tools) body["tools"].push_back(function_of(tool, "input_schema"));
    add_effort(
        settings,
        {{"thinking", {{"type", "adaptive"}}}, {"output_config", {{"effort", settings.reasoning_effort}}}},
        body);
    if (const auto budget = count_field(body, {"thinking", "budget_tokens"}))
        body["thinking"]["budget_tokens"] = std::min(*budget, settings.max_output * 3 / 4);
    // No model takes them while it thinks.
    if (!body.contains("thinking") || text_field(body, {"thinking", "type"}) == "disabled")
        add_sampling(settings, body);
    return body;
}

std::vector<ToolCall> anthropic_calls(const Json& blocks) {
    std::vector<ToolCall> calls;
    for (const auto& block : blocks) {
        if (text_field(block, {"type"}) == "tool_use")
            calls.push_back({text_field(block, {"id"}), text_field(block, {"name"}),
                             argument_in(field(block, {"input"}))});
    }
    return calls;
}

/// Puts the blocks together as they would have come in one piece.
void keep_block(const std::string& type, const Json& event, Json& blocks) {
    if (!blocks.is_array()) blocks = Json::array();
    if (type == "content_block_start") blocks.push_back(field(event, {"content_block"}));
    if (blocks.empty() || !blocks.back().is_object()) return;
    auto& block = blocks.back();
    for (const auto* name : {"text", "thinking", "signature", "partial_json"}) {
        if (const auto piece = text_field(event, {"delta", name}); !piece.empty())
            append_to(block[name], piece);
    }
    if (type != "content_block_stop") return;
    if (const auto input = parse_input(text_field(block, {"partial_json"})); input.is_object())
        block["input"] = input;
    block.erase("partial_json");
    // The server sends empty texts, but does not take them.
    if (text_field(block, {"type"}) == "text" && text_field(block, {"text"}).empty())
        blocks.erase(blocks.size() - 1);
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

void read_stop_reason(const Json& ending, StreamedReply& reply) {
    auto reason = text_field(ending, {"stop_reason"});
    if (reason == "end_turn" || reason == "stop_sequence" || reason == "tool_use") {
        reply.ending = Ending::Whole;
    } else if (reason == "max_tokens" || reason == "model_context_window_exceeded" ||
               reason == "pause_turn") {
        reply.ending = Ending::Truncated;
    } else if (!reason.empty()) {
        for (const auto* name : {"category", "explanation"}) {
            if (const auto said = text_field(ending, {"stop_details", name}); !said.empty())
                reason += ": " + said;
        }
        throw declined(reason);
    }
}

void read_anthropic_event(const Json& event, StreamedReply& reply) {
    const auto type = text_field(event, {"type"});
    read_anthropic_usage(
        type == "message_start" ? field(event, {"message", "usage"}) : field(event, {"usage"}), reply);
    if (type == "message_start") reply.is_output_provisional = true;
    if (count_field(event, {"usage", "output_tokens"})) reply.is_output_provisional = false;
    if (type == "content_block_start") reply.text += text_field(event, {"content_block", "text"});
    if (type == "content_block_delta") reply.text += text_field(event, {"delta", "text"});
    if (type == "message_delta") read_stop_reason(field(event, {"delta"}), reply);
    if (type.starts_with("content_block")) keep_block(type, event, reply.kept);
    if (type == "message_stop") reply.is_over = true;
    if (type == "message") {  // not streamed
        reply.text += text_of_parts(field(event, {"content"}), "text");
        reply.kept = field(event, {"content"});
        read_stop_reason(event, reply);
    }
}

}  // namespace

const ChatProtocol kAnthropicMessages{"/v1/messages", anthropic_body, read_anthropic_event, anthropic_calls};

}  // namespace evokernel::llm
